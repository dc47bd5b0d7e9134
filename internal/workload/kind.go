package workload

import (
	"slices"

	"github.com/embedbench/embedbench/internal/metric"
)

// A Kind says what sort of workload one is. Each is one row of Kinds.
type Kind string

// The kinds.
const (
	// Timing is a built-in workload that repeats its unit in a timed interval.
	Timing Kind = "timing"
	// Growth is like Timing, with a large input. Its units are too slow for a leak check.
	Growth Kind = "growth"
	// Parallel is a built-in workload whose unit runs on a state for each core, all at once.
	Parallel Kind = "parallel"
	// LargeHeap is like Growth, with a large live heap that each of its processes must build.
	LargeHeap Kind = "large_heap"
	// Script is a user's Lua file, timed like Timing. Its checksum has no known right value.
	Script Kind = "script"
	// Benchmark is a Go benchmark of the user's module, timed like Timing. It has no checksum.
	Benchmark Kind = "benchmark"
	// Retained is a built-in workload that keeps what its units make, to measure the live heap.
	Retained Kind = "retained"
	// Process measures the memory of a whole process that has one Lua state open.
	Process Kind = "process"
	// Lifecycle and ColdStart give the figures of an engine as a whole. Only `measure` runs them.
	Lifecycle Kind = "lifecycle"
	ColdStart Kind = "cold_start"
)

// A KindSpec is one row of Kinds.
type KindSpec struct {
	Kind Kind
	// Title heads the kind's table in the report of a comparison.
	Title string
	// Repeats is set if the units run one after another in a timed interval.
	Repeats bool
	// WeighsState is set if its retained metric is the size of its one open Lua state, and not a cost per unit.
	WeighsState bool
	// GCMode is that of its built-in workloads, or empty for GCAutomatic.
	GCMode GCMode
	// UsersOwn is set for the user's scripts and benchmarks. The catalog has no size or checksum for them.
	UsersOwn bool
	// Statistic names the time to report, such as "p95". Only kinds that measure the engine as a whole have one.
	Statistic string
	// gated are the metrics of a comparison, and measured are those of `measure`.
	gated, measured []metric.Metric
}

var (
	allocations = []metric.Metric{metric.Wall, metric.Bytes, metric.Allocs}
	timed       = slices.Concat(allocations, []metric.Metric{metric.CPU, metric.PeakRSS})
	leakChecked = slices.Concat(timed, metric.Leaks())
	weighed     = []metric.Metric{metric.Retained, metric.PeakRSS}
)

// Kinds has every kind, in the order of a report's tables.
var Kinds = []KindSpec{
	{Kind: Timing, Title: "Timing workloads", Repeats: true, gated: leakChecked, measured: timed},
	{Kind: Growth, Title: "Growth workloads", Repeats: true, gated: timed, measured: timed},
	{Kind: Parallel, Title: "States in parallel", Repeats: true, GCMode: GCOff,
		gated: []metric.Metric{metric.CPU, metric.Wall}, measured: allocations},
	{Kind: LargeHeap, Title: "A large heap", Repeats: true, GCMode: GCEachUnit, WeighsState: true,
		gated: slices.Concat(timed, weighed), measured: timed},
	{Kind: Retained, Title: "Retained workloads", GCMode: GCRetained, measured: slices.Concat(timed, weighed),
		gated: slices.Concat(weighed, []metric.Metric{metric.CPU, metric.Bytes, metric.Allocs})},
	{Kind: Script, Title: "Scripts", Repeats: true, WeighsState: true, UsersOwn: true,
		gated: slices.Concat(leakChecked, weighed), measured: timed},
	{Kind: Benchmark, Title: "Go benchmarks", Repeats: true, UsersOwn: true, gated: leakChecked, measured: timed},
	{Kind: Process, Title: "The whole process", GCMode: GCRetained, gated: weighed, measured: weighed},
	{Kind: Lifecycle, Statistic: "median", measured: allocations},
	{Kind: ColdStart, Statistic: "p95", measured: allocations},
}

// Spec is the kind's row, or an empty row for an unknown kind.
func (k Kind) Spec() KindSpec {
	if at := slices.IndexFunc(Kinds, func(s KindSpec) bool { return s.Kind == k }); at >= 0 {
		return Kinds[at]
	}
	return KindSpec{}
}

// Gated lists the metrics that a comparison has cells for.
func (k Kind) Gated() []metric.Metric {
	return metric.Where(func(s metric.Spec) bool { return slices.Contains(k.Spec().gated, s.Name) })
}

// Measured lists the metrics that `measure` reports.
func (k Kind) Measured() []metric.Metric {
	return metric.Where(func(s metric.Spec) bool { return s.Field != "" && slices.Contains(k.Spec().measured, s.Name) })
}
