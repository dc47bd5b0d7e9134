package evidence

import (
	"cmp"
	"fmt"
)

// Upstream is GopherLua's own module.
const Upstream = "github.com/yuin/gopher-lua"

// An Engine says which source a GopherLua build is.
type Engine struct {
	// Module is the path that the engine declares, and Package that of its lua package.
	Module  string `json:"module"`
	Package string `json:"package"`

	// A release has a Version and a Sum. Origin is the module path that it was fetched from.
	Origin  string `json:"origin,omitempty"`
	Version string `json:"version,omitempty"`
	Sum     string `json:"sum,omitempty"`

	// A folder has a Dir and, in a repository, a Revision. Ref is the user's name for it.
	Dir      string `json:"dir,omitempty"`
	Ref      string `json:"ref,omitempty"`
	Revision string `json:"revision,omitempty"`
	Dirty    bool   `json:"dirty,omitempty"`

	// Digest covers every file that goes into the build.
	Digest string `json:"digest,omitempty"`
}

// String names the engine for people.
func (id Engine) String() string {
	if id.Version != "" {
		return cmp.Or(id.Origin, id.Module) + " " + id.Version
	}
	text := cmp.Or(id.Dir, id.Module, "an unknown engine")
	if id.Ref != "" && id.Ref != id.Revision {
		text += "@" + id.Ref
	}
	if id.Revision != "" {
		text += fmt.Sprintf(" at %.12s", id.Revision)
	}
	if id.Dirty {
		text += " with uncommitted changes"
	}
	if id.Digest != "" && (id.Dirty || id.Revision == "") {
		text += fmt.Sprintf(", content %.15s", id.Digest)
	}
	if id.Dir != "" && id.Module != Upstream {
		text += " (" + id.Module + ")"
	}
	return text
}

// A HostModule is the user's own Go module, whose benchmarks are the workloads.
type HostModule struct {
	Module string `json:"module"`
	// Dir, Ref, Revision and Dirty are as in an Engine.
	Dir      string `json:"dir"`
	Ref      string `json:"ref,omitempty"`
	Revision string `json:"revision,omitempty"`
	Dirty    bool   `json:"dirty,omitempty"`
	// EnginePackage is the engine's import path in the module. Both sides' binaries link their engine under it.
	EnginePackage string `json:"engine_package"`
}

// String names the module for people.
func (h HostModule) String() string {
	return Engine{Module: h.Module, Dir: h.Dir, Ref: h.Ref, Revision: h.Revision, Dirty: h.Dirty}.String()
}

// A Binding says what ties a worker to the content of its engine.
type Binding string

// Only a worker that was built by hand from a folder is Unbound.
const (
	BoundByDigest Binding = "digest"
	BoundBySum    Binding = "module_sum"
	Unbound       Binding = "unbound"
)

// A Worker is the provenance of one side: which binary ran, and what it was built from.
type Worker struct {
	Engine Engine `json:"engine"`
	// HostModule is zero unless the workloads are Go benchmarks. SHA256 then combines the test binaries' digests.
	HostModule HostModule    `json:"host_module,omitzero"`
	Build      BuildSettings `json:"build,omitzero"`
	SHA256     string        `json:"sha256"`
	// SourceDigest is the hash of the worker's own source, without the engine.
	SourceDigest string `json:"worker_source"`
	GoVersion    string `json:"go_version"`
	// Settings are the build settings from the binary's build info.
	Settings map[string]string `json:"settings"`
	Binding  Binding           `json:"content"`
	// LinkerFlagsUnknown is set for a worker that was built by hand with -trimpath,
	// under which Go leaves -ldflags out of the build info.
	LinkerFlagsUnknown bool `json:"linker_flags_unknown,omitempty"`
	// Verified is false if these fields are only what the binary reports about itself.
	Verified bool `json:"verified"`
}
