package evidence

import (
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// A Layout is the link that one side ran in one round.
type Layout struct {
	Round  int       `json:"round"`
	Side   side.Side `json:"side"`
	Seed   int64     `json:"seed"`
	SHA256 string    `json:"sha256"`
}

// A Sample has the raw totals of one workload in one fresh process.
type Sample struct {
	Workload string    `json:"workload"`
	Side     side.Side `json:"side"`
	// Round counts from 1.
	Round         int            `json:"round"`
	Units         int            `json:"units"`
	GCMode        catalog.GCMode `json:"gc_mode"`
	Checksum      uint64         `json:"checksum,string"`
	CPUNS         int64          `json:"cpu_ns"`
	WallNS        int64          `json:"wall_ns"`
	WaitNS        int64          `json:"wait_ns"`
	SlowedNS      int64          `json:"slowed_ns,omitempty"`
	Bytes         int64          `json:"bytes"`
	Allocs        int64          `json:"allocs"`
	RetainedBytes int64          `json:"retained_bytes,omitempty"`
	// Batches, of Units each, take the place of the totals under the absolute rule.
	Batches []worker.Batch `json:"batches,omitempty"`
}

// Intervals are the sample's batches. A sample without batches is one.
func (s Sample) Intervals() []worker.Batch {
	if len(s.Batches) > 0 {
		return s.Batches
	}
	return []worker.Batch{{WallNS: s.WallNS, Bytes: s.Bytes, Allocs: s.Allocs}}
}

// Retaken is a sample of a pair that was disturbed and taken again. It is not judged.
type Retaken Sample

// A LeakSample is what a batch left alive. The counts can be negative.
type LeakSample struct {
	Workload string    `json:"workload"`
	Side     side.Side `json:"side"`
	// Confirming marks the second, longer set, taken when the first is over the limit.
	Confirming bool `json:"confirming,omitempty"`
	// Units were counted, after as many to warm up.
	Units    int    `json:"units"`
	Checksum uint64 `json:"checksum,string"`
	Objects  int64  `json:"objects"`
	Bytes    int64  `json:"bytes"`
}

// A Cause is a place in the engine that a failing cell's extra cost comes from.
type Cause struct {
	Workload string         `json:"workload"`
	Metric   catalog.Metric `json:"metric"`
	Function string         `json:"function"`
	// File is relative to the engine.
	File string `json:"file,omitempty"`
	Line int64  `json:"line,omitempty"`
	// Share is the function's extra cost over the reference's whole cost. It is
	// nil for a leak, and where the reference has no cost.
	Share *float64 `json:"share,omitempty"`
	// Cost is the function's cost per unit on each side.
	Cost side.Pair[float64] `json:"cost,omitzero"`
	// Objects and Bytes are what a leak keeps there, per unit.
	Objects float64 `json:"objects,omitempty"`
	Bytes   float64 `json:"bytes,omitempty"`
}
