package workload

import (
	"math"
	"time"
)

// LongUnitLimit bounds the units of a long sample, as go test bounds b.N.
const LongUnitLimit = 1_000_000_000

// LongStretch is the factor by which a long sample may exceed its planned units in order to last its Length.
const LongStretch = 2

// Long says how a workload's long samples are taken. They catch costs that appear only after a process has run a while.
type Long struct {
	// Only is set if the workload has no short samples, because they would mislead or take too long.
	Only bool `json:"only,omitempty"`
	// Units is the planned size of a sample. They run in batches of Batch.
	Units int `json:"units"`
	Batch int `json:"batch"`
	// Length is how long Units should take on the candidate, or 0 if the user gave the count.
	Length time.Duration `json:"length_ns,omitempty"`
	// Limit is the time after which a worker stops early, or 0 for no limit.
	Limit time.Duration `json:"limit_ns,omitempty"`
	// Method, Turns and Procs override the Workload's fields of the same names.
	Method Method `json:"method"`
	Turns  int    `json:"turns,omitempty"`
	Procs  int    `json:"procs,omitempty"`
}

// IsLong reports whether the workload has only long samples.
func (w Workload) IsLong() bool { return w.Long != nil && w.Long.Only }

// AsLong returns a copy of the workload that takes only long samples. w.Long must not be nil.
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
