package outcome

import (
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
)

const (
	// ManifestFormat is the version of manifest.json.
	ManifestFormat = 1
	// ManifestName is the file's name beside the workers.
	ManifestName = "manifest.json"
)

// A Manifest says what `build` made, and from what. It has no time in it, so the
// same inputs give the same bytes.
type Manifest struct {
	Format        int `json:"format"`
	SuiteProtocol int `json:"suite_protocol"`
	// WorkerSource is the hash of the worker's own source.
	WorkerSource string `json:"worker_source"`
	GoVersion    string `json:"go_version"`
	side.Pair[Built]
}

// Built is one side's worker in a manifest.
type Built struct {
	// Path is stored relative to the manifest, and resolved when the manifest is read.
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	// Seed is the linker's -randlayout, where 0 is its usual order.
	Seed   int64           `json:"seed"`
	Engine evidence.Engine `json:"engine"`
	// Source is the folder that the worker was built from, unless it is a release.
	Source string `json:"source,omitempty"`
	// Flags are the go build flags. Settings are the build settings from the binary's build info.
	Flags    []string          `json:"flags"`
	Settings map[string]string `json:"settings"`
	// Layouts are further links of the same worker, for the runs after the first.
	Layouts []BuiltLayout `json:"layouts,omitempty"`
}

// A BuiltLayout is a worker linked with its functions in another order.
type BuiltLayout struct {
	// Path is stored and resolved like Built.Path.
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	// Seed is the linker's -randlayout.
	Seed int64 `json:"seed"`
}
