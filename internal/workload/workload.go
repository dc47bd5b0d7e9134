// Package workload describes a piece of work: its kind, its inputs, and how its samples are taken.
// Evidence stores these types, so a released field keeps its JSON name and its meaning.
package workload

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/metric"
)

// A GCMode is how a workload's samples treat the garbage collector.
type GCMode string

// The modes, as workers name them. docs/workloads.md describes each.
const (
	GCAutomatic GCMode = "automatic"
	GCOff       GCMode = "off"
	GCEvery64   GCMode = "forced_every_64"
	GCEachUnit  GCMode = "forced_each_unit"
	GCRetained  GCMode = "retained"
)

// A Method is how the workers of a pair share the machine.
type Method string

// The methods. docs/method.md says when each is used.
const (
	// Turns has the workers pass a token after every few units.
	Turns Method = "turns"
	// Together has them run at once, and leaves the alternating to the system's scheduler.
	Together Method = "together"
	// BackToBack has each run its whole interval while the other waits.
	BackToBack Method = "back_to_back"
	// SideBySide has them run at once on a core each, and swap cores every few milliseconds.
	SideBySide Method = "side_by_side"
	// OneAtATime has one process end before the next starts, with no other worker alive.
	OneAtATime Method = "one_at_a_time"
)

// SharesCore reports whether the workers alternate on one core, so that one's interval spans the other's work.
func (m Method) SharesCore() bool { return m == Turns || m == Together }

// A Workload is a piece of work. It holds everything needed to judge it, so that evidence
// can be judged again after the catalog has changed.
type Workload struct {
	// Name is unique in a run. It is the catalog entry's or script's name, plus "@profile" unless that is the default.
	Name string `json:"name"`
	// Base is the name of the catalog entry, or that of the benchmark within its Package. A script has none.
	Base    string `json:"base,omitempty"`
	Package string `json:"package,omitempty"`
	Profile string `json:"profile,omitempty"`
	Kind    Kind   `json:"kind"`
	GCMode  GCMode `json:"gc_mode"`
	// Order is the workload's place in reports. Ties are sorted by name.
	Order int `json:"order"`
	// Metrics are those that the workload has cells or figures for. Locked ones never get a ceiling above 1.10.
	Metrics []metric.Metric `json:"metrics"`
	Locked  []metric.Metric `json:"locked,omitempty"`

	// Path is where a script is on this machine. Evidence has its Files instead.
	Path string `json:"-"`
	// Files has the SHA-256 of a script and of the modules that it loads, once it has run.
	Files map[string]string `json:"files,omitempty"`
	// Hosting is what a script gets to run with.
	Hosting Hosting `json:"hosting,omitzero"`
	// Digest identifies the Lua that the workload runs.
	Digest string `json:"digest"`

	// Earlier are the Go benchmarks that go test would run before this one.
	Earlier []EarlierBenchmark `json:"-"`
	// Parallel is set for a Go benchmark that calls RunParallel.
	Parallel bool `json:"parallel,omitempty"`
	// Exclusive, if set, is why no two of the workload's processes can be alive at once.
	Exclusive string `json:"exclusive,omitempty"`

	// Units is the size of each sample, or 0 where the worker sizes its own batches.
	Units int `json:"units"`
	// GrossUnit is the slower side's time per unit in the trial run, including untimed work.
	GrossUnit time.Duration `json:"gross_unit_ns,omitempty"`
	// ExtraUnits are units that the candidate runs but does not count, to simulate a slowdown.
	ExtraUnits int `json:"extra_units,omitempty"`
	// Pairs is the minimum number of pairs. For short samples, the rule's minimum applies if it is higher.
	Pairs int `json:"pairs,omitempty"`
	// Method is empty when one engine is measured alone. Turns is the number of turns per worker, or 0 for Together.
	Method Method `json:"method,omitempty"`
	Turns  int    `json:"turns,omitempty"`
	// Procs is the workers' GOMAXPROCS, or 0 for that of the run's Host.
	Procs int `json:"procs,omitempty"`
	// Shared is set if the workload's short samples run in processes that also run other workloads.
	Shared bool `json:"shared,omitempty"`
	// Long is nil for a workload that has no long samples.
	Long *Long `json:"long,omitempty"`
	// Staggered is set if each pair starts at another point of the collector's cycle.
	Staggered bool `json:"staggered,omitempty"`
	// MoveCodeEvery is the number of turns after which workers move their code in physical memory, or 0 for never.
	MoveCodeEvery int `json:"move_code_every,omitempty"`
}

// An EarlierBenchmark is a Go benchmark that runs before the measured one, and may set up state that it needs.
type EarlierBenchmark struct {
	Name string
	// Iterations is how many iterations it runs before a long sample of the measured one.
	Iterations int
}

// WeighsState reports whether m measures the workload's one open Lua state, rather than a cost per unit.
func (w Workload) WeighsState(m metric.Metric) bool {
	return m == metric.Retained && w.Kind.Spec().WeighsState
}

// Divisor converts a sample's total to the reported amount. It is units, or 1 if m is not a cost per unit.
func (w Workload) Divisor(m metric.Metric, units int) int {
	if m.Spec().PerProcess || w.WeighsState(m) {
		return 1
	}
	return units
}

// Ratios lists those of the workload's metrics that are judged by a ratio.
func (w Workload) Ratios() []metric.Metric {
	return slices.DeleteFunc(slices.Clone(w.Metrics), metric.Metric.IsLeak)
}

// Leaks lists the workload's leak metrics.
func (w Workload) Leaks() []metric.Metric {
	return slices.DeleteFunc(slices.Clone(w.Metrics), func(m metric.Metric) bool { return !m.IsLeak() })
}

// InReportOrder compares two workloads for sorting.
func InReportOrder(a, b Workload) int {
	return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Name, b.Name))
}

// Names lists the workloads' names.
func Names(list []Workload) []string {
	names := make([]string, len(list))
	for i, w := range list {
		names[i] = w.Name
	}
	return names
}

// A Shard is one part of a selection that was split between machines.
type Shard struct {
	// Index counts from 1 to Count.
	Index int `json:"index"`
	Count int `json:"count"`
	// Selection is the SelectionDigest of all the shards' workloads.
	Selection string `json:"selection"`
}

// SelectionDigest identifies a set of workload names, in any order.
func SelectionDigest(names []string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", slices.Sorted(slices.Values(names)))))
}

// Take returns this shard's workloads, and sets Selection. It assigns them round-robin
// in report order, which is the same on every machine.
func (s *Shard) Take(all []Workload) ([]Workload, error) {
	if s.Count > len(all) {
		return nil, fmt.Errorf("--shard: %d workloads cannot fill %d shards; use fewer", len(all), s.Count)
	}
	s.Selection = SelectionDigest(Names(all))
	var part []Workload
	for i, w := range slices.SortedFunc(slices.Values(all), InReportOrder) {
		if i%s.Count == s.Index-1 {
			part = append(part, w)
		}
	}
	return part, nil
}

// UnitLimit bounds the units of any one sample.
const UnitLimit = 100_000_000
