package build

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/side"
)

const (
	// ManifestFormat is the version of manifest.json.
	ManifestFormat = 1
	// ManifestName is the file's name beside the workers.
	ManifestName  = "manifest.json"
	manifestLimit = 1 << 20
)

// A Manifest says what `build` made, and from what. It has no time in it, so the
// same inputs give the same bytes.
type Manifest struct {
	Format        int    `json:"format"`
	SuiteProtocol int    `json:"suite_protocol"`
	WorkerSource  string `json:"worker_source"`
	GoVersion     string `json:"go_version"`
	side.Pair[Built]
}

// Built is one worker of a manifest.
type Built struct {
	// Path is relative to the manifest in the file, and usable as it is once read.
	Path   string          `json:"path"`
	SHA256 string          `json:"sha256"`
	Engine engine.Identity `json:"engine"`
	// Source is the folder that the worker was built from, unless it is a release.
	Source   string            `json:"source,omitempty"`
	Flags    []string          `json:"flags"`
	Settings map[string]string `json:"settings"`
}

// Write saves the manifest in a folder.
func (m Manifest) Write(dir string) error {
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ManifestName), append(text, '\n'), 0o644)
}

// ReadManifest opens a manifest, and locates its workers.
func ReadManifest(path string) (Manifest, error) {
	var m Manifest
	file, err := os.Open(path)
	if err != nil {
		return m, fmt.Errorf("%w; `embedbench build` writes the manifest", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, manifestLimit))
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &m)
	}
	if err != nil {
		return m, fmt.Errorf("%s is not a manifest in UTF-8 as `embedbench build` writes it: %w", path, err)
	}
	if m.Format != ManifestFormat {
		return m, fmt.Errorf("%s has manifest format %d, not %d; run `embedbench build` again", path, m.Format, ManifestFormat)
	}
	for _, s := range side.Both {
		m.At(s).Path = filepath.Join(filepath.Dir(path), m.Of(s).Path)
	}
	return m, nil
}
