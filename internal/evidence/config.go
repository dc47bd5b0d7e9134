package evidence

import (
	"github.com/embedbench/embedbench/internal/metric"
)

// Config is what a run took from a settings file.
type Config struct {
	// Path is empty if only the reference has such a file.
	Path string `json:"path"`
	// Differences are the settings that have another value in the reference's copy of the file.
	Differences []Difference `json:"differences,omitempty"`
	// Idle names the cells outside the run that the file has a ceiling or a claim for.
	Idle []string `json:"idle,omitempty"`
	// LapsedGains names the cells whose expected gain the reference already has, so the run did not require it.
	LapsedGains []string `json:"lapsed_gains,omitempty"`
	// Unreadable, if set, is why the reference's copy could not be read. It then counts as empty.
	Unreadable string `json:"unreadable,omitempty"`
}

// A Difference is a setting's value in this run's file and in the reference's. A value is empty if it is not set.
type Difference struct {
	Key       string `json:"key"`
	Value     string `json:"value"`
	Reference string `json:"reference"`
}

// An Acceptance lets one cell cost more than its limit, for a reason.
type Acceptance struct {
	Workload string        `json:"workload"`
	Metric   metric.Metric `json:"metric"`
	// Ratio is the cell's ceiling. For a leak, it is how much more than the reference each unit may keep.
	Ratio  float64 `json:"ratio"`
	Reason string  `json:"reason"`
	// Line is the entry's line number in the settings file.
	Line int `json:"line"`
	// Lapsed is set if the reference has the same entry, and so already pays the cost. The entry then has no effect.
	Lapsed bool `json:"lapsed,omitempty"`
	// Ignored is set if the run that wrote the evidence did not apply the entry.
	Ignored bool `json:"-"`
}

// Cell is the name of the cell, as WORKLOAD:METRIC.
func (a Acceptance) Cell() string { return a.Metric.Of(a.Workload) }

// Same reports whether two entries accept the same cost for the same reason.
func (a Acceptance) Same(b Acceptance) bool {
	return a.Cell() == b.Cell() && a.Ratio == b.Ratio && a.Reason == b.Reason
}

// A Standing is the effect that an accept entry had on a run.
type Standing string

// The standings.
const (
	InForce Standing = "in force"
	// Exceeded is for a cell that fails despite its entry.
	Exceeded Standing = "exceeded"
	// Unneeded is for a cell that passes without its entry.
	Unneeded Standing = "no longer needed"
	Lapsed   Standing = "lapsed"
	// NotJudged is for a cell that the run does not gate.
	NotJudged Standing = "not judged"
)

// An AcceptedCost is an accept entry with its Standing.
type AcceptedCost struct {
	Acceptance
	Standing Standing `json:"standing"`
}
