package evidence

import (
	"cmp"

	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Layout is one link of one side's worker, with its functions in an order of its own.
type Layout struct {
	// Number counts from 1 on each side.
	Number int       `json:"round"`
	Side   side.Side `json:"side"`
	// Seed is the linker's -randlayout, where 0 is its usual order.
	Seed   int64  `json:"seed"`
	SHA256 string `json:"sha256"`
}

// A Sample has the raw totals of one workload in one fresh process.
type Sample struct {
	Workload string    `json:"workload"`
	Side     side.Side `json:"side"`
	// Round counts a workload's pairs from 1.
	Round int `json:"round"`
	// Layout is the number of the layout that ran, or 0 if that is the same as Round.
	Layout int `json:"layout,omitempty"`
	// Method is set only if it differs from the workload's.
	Method workload.Method `json:"method,omitempty"`
	// Ring is how many workers took turns, if more than a pair.
	Ring     int             `json:"ring,omitempty"`
	Units    int             `json:"units"`
	GCMode   workload.GCMode `json:"gc_mode"`
	Checksum uint64          `json:"checksum,string"`
	metric.Totals
	// Unseen is the share of a parallel workload's contention that a busy machine may have hidden, from 0 to 1.
	Unseen float64 `json:"unseen,omitempty"`
	// Batches is set under the absolute rule. Each batch ran Units units, and its fields override those in Totals.
	Batches []Batch `json:"batches,omitempty"`
	// Reported has the values of a Go benchmark's ReportMetric calls, by unit.
	Reported map[string]float64 `json:"reported,omitempty"`
	// Left is what a long sample left alive, if it counted that. It is recorded as a LeakSample, if at all.
	Left *metric.Leftovers `json:"-"`
}

// LayoutNumber is the number of the layout that ran.
func (s Sample) LayoutNumber() int { return cmp.Or(s.Layout, s.Round) }

// A Batch has the raw totals of one of many intervals in a process.
type Batch struct {
	WallNS int64 `json:"wall_ns"`
	Bytes  int64 `json:"bytes"`
	Allocs int64 `json:"allocs"`
}

// Impossible reports whether a total is negative.
func (b Batch) Impossible() bool { return min(b.WallNS, b.Bytes, b.Allocs) < 0 }

// Intervals returns the totals of each batch. A sample without batches counts as one batch.
func (s Sample) Intervals() []metric.Totals {
	if len(s.Batches) == 0 {
		return []metric.Totals{s.Totals}
	}
	intervals := make([]metric.Totals, len(s.Batches))
	for i, b := range s.Batches {
		intervals[i] = s.Totals
		intervals[i].WallNS, intervals[i].Bytes, intervals[i].Allocs = b.WallNS, b.Bytes, b.Allocs
	}
	return intervals
}

// LeakSamples is the most samples that a side has in one set of leak samples.
const LeakSamples = 3

// A LeakSample is what a batch of Units left alive.
type LeakSample struct {
	Workload string    `json:"workload"`
	Side     side.Side `json:"side"`
	// Confirming marks the second, longer set, taken when the first is over the limit.
	Confirming bool `json:"confirming,omitempty"`
	// OfLongRun marks a screening sample that was counted across a long sample, whose checksum it has.
	OfLongRun bool   `json:"of_long_run,omitempty"`
	Units     int    `json:"units"`
	Checksum  uint64 `json:"checksum,string"`
	metric.Leftovers
}

// A CacheSample has the heap readings of one long process, which tell a bounded cache from a leak.
type CacheSample struct {
	Workload string    `json:"workload"`
	Side     side.Side `json:"side"`
	// Units is the length of the warm-up. Early has the readings within it, and Late those after as many units again.
	// Each is the growth since the first.
	Units int                `json:"units"`
	Early []metric.Leftovers `json:"early"`
	Late  []metric.Leftovers `json:"late"`
}

func (CacheSample) kind() string { return "cache_sample" }

// A Failure is a workload that could not be compared. A run that has one gets no completion.
type Failure struct {
	Workload string `json:"workload"`
	Error    string `json:"error"`
}

// A Cause is a place in the engine that a cell's extra cost comes from.
type Cause struct {
	Workload string        `json:"workload"`
	Metric   metric.Metric `json:"metric"`
	Function string        `json:"function"`
	// File is relative to the engine. It is empty for a cost outside the engine.
	File string `json:"file,omitempty"`
	Line int64  `json:"line,omitempty"`
	// SetUp is set for a cost that arises before the first timed unit.
	SetUp bool `json:"set_up,omitempty"`
	// Share is the function's extra cost over the reference's whole cost. It is
	// nil for a leak, and where the reference has no cost.
	Share *float64 `json:"share,omitempty"`
	// Cost is the function's cost on each side: per unit, or for peak_rss per process.
	Cost side.Pair[float64] `json:"cost,omitzero"`
	// Objects and Bytes are the memory that a leak keeps alive from this place, per unit.
	Objects float64 `json:"objects,omitempty"`
	Bytes   float64 `json:"bytes,omitempty"`
}

// A LongSample is a long sample of a workload that also has short ones. Its Checksum covers all its batches.
type LongSample struct{ Sample }

func (LongSample) kind() string { return "long_sample" }
