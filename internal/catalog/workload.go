// Package catalog lists the built-in workloads: their kinds, sizes and locked cells, and the checksums that a
// correct engine gives. It also selects workloads, users' scripts among them.
package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/workload"
	"github.com/embedbench/embedbench/workloads"
)

// An Entry describes a built-in workload. The worker has one of the same name.
type Entry struct {
	Name string
	// Kind is Timing unless set. GCMode is that of the kind unless set.
	Kind   workload.Kind
	GCMode workload.GCMode
	// Unit says what one unit does.
	Unit   string
	Locked []metric.Metric
	// Units is the size of a sample in qualify at scale 1: about 80 ms of work, or what memory allows.
	Units int
	// Suite is set by inSuite.
	Suite string

	// program names a file in workloads/lua, without its extension, or is empty.
	program string
	// checksum computes the expected checksum of a batch of units.
	checksum func(units int) sum
	order    int
}

// inSuite completes the entries of one suite.
func inSuite(suite string, entries []Entry) []Entry {
	for i := range entries {
		e := &entries[i]
		e.Suite, e.Kind = suite, cmp.Or(e.Kind, workload.Timing)
		e.GCMode = cmp.Or(e.GCMode, e.Kind.Spec().GCMode, workload.GCAutomatic)
	}
	return entries
}

// entries has every built-in workload, in the order of the reports.
var entries = func() []Entry {
	all := slices.Concat(core, host, language, server, lifecycle)
	for i := range all {
		all[i].order = i
	}
	return all
}()

// EntryOf is a built-in workload's entry. For a script or a benchmark it is the zero Entry.
func EntryOf(w workload.Workload) Entry {
	if at := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == w.Base }); at >= 0 {
		return entries[at]
	}
	return Entry{}
}

func (e Entry) workload() workload.Workload {
	w := workload.Workload{
		Name: e.Name, Base: e.Name, Kind: e.Kind, GCMode: e.GCMode, Order: e.order, Metrics: e.Kind.Gated(), Locked: e.Locked,
	}
	w.Digest = digest(w, e.source())
	return w
}

// Program is the Lua source that the worker needs for a built-in workload, if any.
func Program(w workload.Workload) string { return EntryOf(w).source() }

func (e Entry) source() string {
	if e.program == "" {
		return ""
	}
	text, err := workloads.Lua.ReadFile("lua/" + e.program + ".lua")
	if err != nil {
		panic(err) // The catalog names a file that is not embedded.
	}
	return string(text)
}

// WithFiles returns w with files added to those that it loads, and with its digest updated.
func WithFiles(w workload.Workload, files map[string]string) workload.Workload {
	if len(files) > 0 {
		all := maps.Clone(files)
		maps.Copy(all, w.Files)
		w.Files = all
	}
	w.Digest = digest(w, Program(w))
	return w
}

func digest(w workload.Workload, program string) string {
	content := fmt.Appendf(nil, "%d %s %q", evidence.SuiteProtocol, w.Base, program)
	for _, name := range slices.Sorted(maps.Keys(w.Files)) {
		content = fmt.Appendf(content, " %q %s", name, w.Files[name])
	}
	// RestoreInputs is derived from the script and its inputs, so it stays out of the digest.
	if w.Hosting.RestoreInputs = false; !reflect.ValueOf(w.Hosting).IsZero() {
		hosting, _ := json.Marshal(w.Hosting)
		content = append(content, hosting...)
	}
	sum := sha256.Sum256(content)
	return fmt.Sprintf("sha256:%x", sum[:8])
}

type batch struct {
	base  string
	units int
}

// checksums remembers results, as every sample of a workload has the same units.
var checksums sync.Map

// Verify checks the GC mode, units and checksum that a sample reports. A script's checksum has no known right
// value, and is compared between samples instead. A Go benchmark has no checksum.
func Verify(w workload.Workload, mode workload.GCMode, units int, checksum uint64) error {
	switch {
	case mode != w.GCMode:
		return fmt.Errorf("gc_mode is %q, but the workload's is %q", mode, w.GCMode)
	case units < 1 || units > workload.LongUnitLimit:
		return fmt.Errorf("%d units are out of range", units)
	case !w.Kind.Spec().UsersOwn && checksum != Checksum(w, units):
		return fmt.Errorf("wrong checksum: the worker accepted %d, but the runner works out %d, "+
			"so the two disagree on the workload; build the worker again with this embedbench", checksum, Checksum(w, units))
	}
	return nil
}

// Checksum returns the checksum that a correct engine gives for a batch of a built-in workload.
func Checksum(w workload.Workload, units int) uint64 {
	want, known := checksums.Load(batch{w.Base, units})
	if !known {
		want = uint64(EntryOf(w).checksum(units))
		checksums.Store(batch{w.Base, units}, want)
	}
	return want.(uint64)
}
