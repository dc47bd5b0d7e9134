// Package catalog knows the workloads: their units, their locked cells and the
// checksums that a right engine gives.
package catalog

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/embedbench/embedbench/workloads"
)

// SuiteProtocol is the version of the workloads and of the exchange with workers.
const SuiteProtocol = 5

// UnitLimit bounds the units of any one sample.
const UnitLimit = 100_000_000

// An Entry describes a built-in workload.
type Entry struct {
	Name  string `json:"name"`
	Suite string `json:"suite"`
	// Unit says what one unit does.
	Unit   string   `json:"unit"`
	GCMode GCMode   `json:"gc_mode"`
	Locked []Metric `json:"locked,omitempty"`
	// Units is the size of a sample at scale 1: where memory allows, long enough to dilute
	// a shared machine's hiccups, and short enough that a workload's samples end before it drifts.
	Units int `json:"units"`

	program  string
	checksum func(units int) sum
}

// Entries are the built-in workloads, in the order of the reports.
var Entries = slices.Concat(core, host)

// A Workload is an entry or a user's script, under one profile of state options.
type Workload struct {
	// Name is unique in a run: that of the entry or script, and "@profile" unless default.
	Name string `json:"name"`
	// Base is the entry's name. It is empty for a script.
	Base    string `json:"base,omitempty"`
	Profile string `json:"profile,omitempty"`
	GCMode  GCMode `json:"gc_mode"`
	// Script is the path of a script. Evidence has the digests of its files instead.
	Script string `json:"-"`
	// Files has the SHA-256 of a script and of the modules it requires, once it has run.
	Files map[string]string `json:"files,omitempty"`
}

var entriesByName = sync.OnceValue(func() map[string]Entry {
	byName := map[string]Entry{}
	for _, e := range slices.Concat(Entries, lifecycle) {
		byName[e.Name] = e
	}
	return byName
})

// Entry is the workload's catalog entry, or the zero Entry for a script.
func (w Workload) Entry() Entry { return entriesByName()[w.Base] }

func (e Entry) workload() Workload { return Workload{Name: e.Name, Base: e.Name, GCMode: e.GCMode} }

// IsScript reports whether the workload is the user's own.
func (w Workload) IsScript() bool { return w.Base == "" }

// IsRetained reports whether the workload measures live memory rather than wall time.
func (w Workload) IsRetained() bool { return w.GCMode == GCRetained }

// Program is the Lua source that the worker needs for a built-in workload, if any.
func (w Workload) Program() string {
	name := w.Entry().program
	if name == "" {
		return ""
	}
	text, err := workloads.Lua.ReadFile("lua/" + name + ".lua")
	if err != nil {
		panic(err) // The catalog names a file that is not embedded.
	}
	return string(text)
}

// Digest identifies what the workload runs.
func (w Workload) Digest() string {
	content := fmt.Appendf(nil, "%d %s %q", SuiteProtocol, w.Base, w.Program())
	for _, name := range slices.Sorted(maps.Keys(w.Files)) {
		content = fmt.Appendf(content, " %q %s", name, w.Files[name])
	}
	digest := sha256.Sum256(content)
	return fmt.Sprintf("sha256:%x", digest[:8])
}

// UnitRange gives the step and the most units to which a sample may be sized.
// Workloads that hold their memory stay bounded on a machine of any speed.
func (w Workload) UnitRange() (step, most int) {
	switch w.GCMode {
	case GCEvery64:
		return 64, UnitLimit
	case GCOff, GCRetained:
		return 1, w.Entry().Units
	default:
		return 1, UnitLimit
	}
}

type batch struct {
	base  string
	units int
}

// checksums remembers results: every sample of a workload has the same units.
var checksums sync.Map

// Verify checks a sample's own account of itself. A script's checksum has no
// known right value, and is compared between samples instead.
func (w Workload) Verify(mode GCMode, units int, checksum uint64) error {
	if mode != w.GCMode {
		return fmt.Errorf("gc_mode is %q, but the workload's is %q", mode, w.GCMode)
	}
	if units < 1 || units > UnitLimit {
		return fmt.Errorf("%d units are out of range", units)
	}
	if w.IsScript() {
		return nil
	}
	if want := w.Checksum(units); checksum != want {
		return fmt.Errorf("wrong checksum: got %d, want %d", checksum, want)
	}
	return nil
}

// Checksum is what a right engine gives for so many units of a built-in workload.
func (w Workload) Checksum(units int) uint64 {
	want, known := checksums.Load(batch{w.Base, units})
	if !known {
		want = uint64(w.Entry().checksum(units))
		checksums.Store(batch{w.Base, units}, want)
	}
	return want.(uint64)
}
