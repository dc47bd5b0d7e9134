package evidence

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"

	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
)

// A Status is the verdict on a cell or on a run.
type Status string

// The statuses.
const (
	Pass         Status = "pass"
	Regression   Status = "regression"
	Inconclusive Status = "inconclusive"
	// Descriptive is the status of a cell that is not gated.
	Descriptive Status = "descriptive"
	// Error is the verdict on a run in which a workload could not be compared.
	Error Status = "error"
)

// A Mark says something about a cell that its status does not.
type Mark string

// The marks. docs/reports.md says what each means.
const (
	Better      Mark = "better"
	Worse       Mark = "worse"
	Uneven      Mark = "uneven"
	Late        Mark = "late"
	Noisy       Mark = "noisy"
	CoarseClock Mark = "coarse_clock"
	NoOverlap   Mark = "no_overlap"
	SharedLeak  Mark = "shared_leak"
	Bounded     Mark = "bounded_cache"
	TooSlow     Mark = "too_slow"
	OutOfTime   Mark = "out_of_time"
	OverBudget  Mark = "over_budget"
	Unmeasured  Mark = "not_measured"
)

// IsDoubt reports whether the mark says that the machine could not measure the cell, which then cannot pass.
func (m Mark) IsDoubt() bool { return m == CoarseClock || m == NoOverlap }

// A Cell is one metric of one workload, judged. Amounts are per unit, unless the metric is per process.
type Cell struct {
	Workload string        `json:"workload"`
	Metric   metric.Metric `json:"metric"`
	// Candidate and Reference are each side's median. In a budget they are the figure and its baseline.
	// Nil is an amount that was not measured.
	Candidate *float64 `json:"candidate"`
	Reference *float64 `json:"reference"`
	// Held is the most that the candidate's bounded cache held, in all. Only a leak cell can have it.
	Held *float64 `json:"held,omitempty"`
	// Ratio is nil over a zero reference, and for a leak that the reference does not have.
	Ratio *float64 `json:"ratio"`
	// Low and High bound the ratio under the sequential rule, and for leaks. Nil is no finite bound.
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
	// Early and Late are the ratios of the short and of the long pairs, for a workload that has both.
	// The fields above come from the short pairs, unless the cell is marked Late.
	Early *Reading `json:"early,omitempty"`
	Late  *Reading `json:"late,omitempty"`
	// FromZero flags a cost that the candidate has and the reference has none of.
	// Its JSON name is <metric>_introduced_from_zero.
	FromZero      bool                          `json:"-"`
	Distributions side.Pair[stats.Distribution] `json:"distributions,omitzero"`
}

// A Reading is the ratio of a cell's short pairs, or of its long ones. Ratio is nil if the reference is zero.
type Reading struct {
	Ratio *float64 `json:"ratio"`
	Pairs int      `json:"pairs"`
}

// RatioOrInf is the ratio, or +Inf if there is none.
func (c Cell) RatioOrInf() float64 {
	if c.Ratio == nil {
		return math.Inf(1)
	}
	return *c.Ratio
}

const fromZeroFlag = `_introduced_from_zero":true`

// plainCell is a Cell without its JSON methods.
type plainCell Cell

// MarshalJSON adds the flag for FromZero, whose name depends on the metric.
func (c Cell) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(plainCell(c))
	if err != nil || !c.FromZero {
		return text, err
	}
	return fmt.Appendf(text[:len(text)-1], `,"%s%s}`, c.Metric, fromZeroFlag), nil
}

// UnmarshalJSON reads what MarshalJSON writes, indented or not.
func (c *Cell) UnmarshalJSON(text []byte) error {
	c.FromZero = bytes.Contains(bytes.ReplaceAll(text, []byte(" "), nil), []byte(fromZeroFlag))
	return json.Unmarshal(text, (*plainCell)(c))
}

// A Figure has one workload's absolute costs.
type Figure struct {
	Workload string `json:"workload"`
	// Batches is the number of batches measured, and Units the size of each.
	Batches int `json:"batches"`
	Units   int `json:"units"`
	// Of has the distribution of each of the workload's metrics. In JSON, each is a
	// field of the figure itself, which is null for a metric that the workload lacks.
	Of map[metric.Metric]stats.Distribution `json:"-"`
}

// plainFigure is a Figure without its JSON methods.
type plainFigure Figure

// MarshalJSON writes each entry of Of as a field of the figure.
func (f Figure) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(plainFigure(f))
	for _, spec := range metric.Table {
		if spec.Field == "" || err != nil {
			continue
		}
		value := []byte("null")
		if distribution, ok := f.Of[spec.Name]; ok {
			value, err = json.Marshal(distribution)
		}
		text = fmt.Appendf(text[:len(text)-1], `,%q:%s}`, spec.Field, value)
	}
	return text, err
}

// UnmarshalJSON reads what MarshalJSON writes.
func (f *Figure) UnmarshalJSON(text []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	f.Of = map[metric.Metric]stats.Distribution{}
	for _, spec := range metric.Table {
		value, ok := fields[spec.Field]
		if !ok || string(value) == "null" {
			continue
		}
		var distribution stats.Distribution
		if err := json.Unmarshal(value, &distribution); err != nil {
			return err
		}
		f.Of[spec.Name] = distribution
	}
	return json.Unmarshal(text, (*plainFigure)(f))
}

// A Summary holds one workload's results. It has none if the workload failed.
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

// A Completion is the last record. A run that broke off, or in which a workload failed, has none.
type Completion struct {
	// SHA256 has the workers' digests, taken again after the last sample.
	SHA256 side.Pair[string] `json:"sha256"`
	// Samples counts the samples of each workload, by its name.
	Samples        map[string]side.Pair[int] `json:"samples"`
	NoiseGate      Outcome                   `json:"noise_gate"`
	RegressionGate Outcome                   `json:"regression_gate"`
	Verdict        Status                    `json:"verdict"`
	// RecordsSHA256 is the digest of all earlier lines.
	RecordsSHA256 string `json:"records_sha256"`
}

// Name is WORKLOAD:METRIC.
func (c Cell) Name() string { return c.Metric.Of(c.Workload) }
