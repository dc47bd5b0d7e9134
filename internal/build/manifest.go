package build

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
)

const manifestLimit = 1 << 20

// WriteManifest saves a manifest in a folder.
func WriteManifest(m outcome.Manifest, dir string) error {
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, outcome.ManifestName), append(text, '\n'), 0o644)
}

// ReadManifest opens a manifest, and locates its workers.
func ReadManifest(path string) (outcome.Manifest, error) {
	var m outcome.Manifest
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
	if m.Format != outcome.ManifestFormat {
		return m, fmt.Errorf("%s has manifest format %d, not %d; run `embedbench build` again", path, m.Format,
			outcome.ManifestFormat)
	}
	for _, of := range side.Both {
		built := m.At(of)
		built.Path = filepath.Join(filepath.Dir(path), built.Path)
		for i := range built.Layouts {
			built.Layouts[i].Path = filepath.Join(filepath.Dir(path), built.Layouts[i].Path)
		}
	}
	return m, nil
}
