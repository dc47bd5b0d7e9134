package evidence

import (
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
)

// A Status is the verdict on a cell or on a run.
type Status string

// Only a cell that is not gated is Descriptive.
const (
	Pass         Status = "pass"
	Regression   Status = "regression"
	Inconclusive Status = "inconclusive"
	Descriptive  Status = "descriptive"
)

// A Mark says something about a cell that its status does not.
type Mark string

// The marks.
const (
	Better     Mark = "better"
	Worse      Mark = "worse"
	Noisy      Mark = "noisy"
	SharedLeak Mark = "shared_leak"
	TooSlow    Mark = "too_slow"
	OverBudget Mark = "over_budget"
	Unmeasured Mark = "not_measured"
)

// A Cell is one metric of one workload, judged. Amounts are per unit.
type Cell struct {
	Workload  string         `json:"workload"`
	Metric    catalog.Metric `json:"metric"`
	Candidate float64        `json:"candidate"`
	Reference float64        `json:"reference"`
	// Ratio is nil over a zero reference, and for leaks.
	Ratio *float64 `json:"ratio"`
	// Low and High bound the ratio under the sequential rule. Nil is no finite bound.
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// Ceiling is 0 when the cell is not gated by a ratio.
	Ceiling float64 `json:"ceiling"`
	// Limit is how far a leak may exceed the reference, or the budget.
	Limit  *float64 `json:"limit,omitempty"`
	Locked bool     `json:"locked"`
	Pairs  int      `json:"pairs"`
	Status Status   `json:"status"`
	Mark   Mark     `json:"mark,omitempty"`
	FromZero
	Distributions side.Pair[stats.Distribution] `json:"distributions,omitzero"`
}

// FromZero flags a cost that the candidate has and the reference has none of.
type FromZero struct {
	CPU      bool `json:"cpu_introduced_from_zero,omitempty"`
	Wall     bool `json:"wall_introduced_from_zero,omitempty"`
	Bytes    bool `json:"bytes_introduced_from_zero,omitempty"`
	Allocs   bool `json:"allocs_introduced_from_zero,omitempty"`
	Retained bool `json:"retained_introduced_from_zero,omitempty"`
}

// Introduced sets the flag of one metric.
func Introduced(m catalog.Metric) FromZero {
	return FromZero{m == catalog.CPU, m == catalog.Wall, m == catalog.Bytes, m == catalog.Allocs, m == catalog.Retained}
}

// IsNew reports whether any flag is set.
func (f FromZero) IsNew() bool { return f != FromZero{} }

// A Figure has one workload's absolute costs, per unit.
type Figure struct {
	Workload string `json:"workload"`
	// Batches of Units each were measured.
	Batches int                `json:"batches"`
	Units   int                `json:"units"`
	Wall    stats.Distribution `json:"wall_ns"`
	Bytes   stats.Distribution `json:"bytes"`
	Allocs  stats.Distribution `json:"allocs"`
	// Retained is nil except for retained workloads.
	Retained *stats.Distribution `json:"retained_bytes"`
}

// A Summary is what was concluded about one workload.
type Summary struct {
	Workload string  `json:"workload"`
	Cells    []Cell  `json:"cells,omitempty"`
	Figure   *Figure `json:"figure,omitempty"`
}

// An Outcome is how one of a run's gates ended.
type Outcome string

// The outcomes.
const (
	Passed    Outcome = "passed"
	Failed    Outcome = "failed"
	Undecided Outcome = "undecided"
	Off       Outcome = "off"
)

// A Completion is the last record. A run that broke off has none.
type Completion struct {
	// SHA256 has the workers' digests, taken again after the last sample.
	SHA256         side.Pair[string]         `json:"sha256"`
	Samples        map[string]side.Pair[int] `json:"samples"`
	NoiseGate      Outcome                   `json:"noise_gate"`
	RegressionGate Outcome                   `json:"regression_gate"`
	Verdict        Status                    `json:"verdict"`
	// RecordsSHA256 is the digest of all earlier lines.
	RecordsSHA256 string `json:"records_sha256"`
}
