package workload

import (
	"math"
	"time"
)

// LongUnitLimit bounds the units of a long sample, as go test bounds b.N.
const LongUnitLimit = 1_000_000_000

// LongStretch is how many times its planned units a long sample can have, to fill its length.
const LongStretch = 2

// Long says how a workload's long samples are taken. They show the costs that come only with a process's age.
type Long struct {
	// Only is set if short samples would be untrue or too slow. The workload's own samples are then the long ones.
	Only bool `json:"only,omitempty"`
	// Units is the planned size of a sample. They run in batches of Batch.
	Units int `json:"units"`
	Batch int `json:"batch"`
	// Length is how long those should take the candidate, or 0 if the user gave the count.
	Length time.Duration `json:"length_ns,omitempty"`
	// Limit is when a worker stops with fewer units, or 0 for never.
	Limit time.Duration `json:"limit_ns,omitempty"`
	// Method, Turns and Procs take the place of the workload's.
	Method Method `json:"method"`
	Turns  int    `json:"turns,omitempty"`
	Procs  int    `json:"procs,omitempty"`
}

// IsLong reports whether the workload's own samples are long ones.
func (w Workload) IsLong() bool { return w.Long != nil && w.Long.Only }

// AsLong is the workload with its long samples for its own. It must have some.
func (w Workload) AsLong() Workload {
	if w.IsLong() {
		return w
	}
	long := *w.Long
	long.Only = true
	w.ExtraUnits = int(math.Ceil(float64(w.ExtraUnits) / float64(w.Units) * float64(long.Units)))
	w.Long, w.Units, w.Method, w.Turns, w.Procs = &long, long.Units, long.Method, long.Turns, long.Procs
	w.Pairs, w.Shared, w.Staggered = 1, false, false
	return w
}

// A Benchtime is the length of a long sample, as a time or else as a count of units.
type Benchtime struct {
	Time  time.Duration `json:"time_ns,omitempty"`
	Units int           `json:"units,omitempty"`
}
