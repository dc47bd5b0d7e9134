// Package engine turns what the user named into source and an identity.
package engine

import (
	"cmp"
	"fmt"
)

// Upstream is GopherLua's own module.
const Upstream = "github.com/yuin/gopher-lua"

// An Identity says which source an engine is.
type Identity struct {
	// Module is the path that the engine declares, and Package that of its lua package.
	Module  string `json:"module"`
	Package string `json:"package"`

	// A release has a Version and Sum, and the Origin it was fetched as.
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

func (id Identity) String() string {
	if id.Version != "" {
		return cmp.Or(id.Origin, id.Module) + " " + id.Version
	}
	text := cmp.Or(id.Dir, id.Module, "an unknown engine")
	if id.Ref != "" {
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
