package plan

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
)

// A Calibration is the plan of `calibrate`.
type Calibration struct {
	Engine    string
	Selection catalog.Selection
	Repeats   int
	// Share is the extra work that the second run of each repeat plants.
	Share   float64
	MaxTime time.Duration
}

// Trust says how far this machine's timings can be trusted. Counts are of
// workloads, added up over the repeats; the rest are fractions.
type Trust struct {
	Verdict evidence.Status `json:"verdict"`
	Policy  evidence.Policy `json:"-"`
	Repeats int             `json:"repeats"`
	Share   float64         `json:"share"`

	// Cells are those of the first run of the engine against itself.
	Cells []evidence.Cell `json:"cells"`
	// Error is the RMS distance from 1 of the timing ratios of the engine against itself.
	Error float64 `json:"rms_error"`
	// Same counts outcomes against itself, and Planted those with the extra work.
	Same    Tally `json:"same"`
	Planted Tally `json:"planted"`
	// Resolution is the least slowdown whose interval would clear 1, for the
	// median workload and for the worst.
	Resolution      float64 `json:"resolution"`
	WorstResolution float64 `json:"worst_resolution"`
}

// A Tally counts the workloads that ended each way.
type Tally struct {
	Passed    int `json:"passed"`
	Failed    int `json:"failed"`
	Undecided int `json:"undecided"`
}

// Total is the number of workloads.
func (t Tally) Total() int { return t.Passed + t.Failed + t.Undecided }

func (t *Tally) add(result *gate.Result) {
	for _, series := range result.Series {
		has := func(status evidence.Status) bool {
			return slices.ContainsFunc(result.Cells, func(c evidence.Cell) bool { return c.Workload == series.Name && c.Status == status })
		}
		switch {
		case has(evidence.Regression):
			t.Failed++
		case has(evidence.Inconclusive):
			t.Undecided++
		default:
			t.Passed++
		}
	}
}

// Calibrate compares an engine with itself, without and with extra work on one side.
func (w *Workspace) Calibrate(ctx context.Context, c Calibration) (*Trust, error) {
	gates := gate.Defaults()
	gates.Metrics = []catalog.Metric{catalog.CPU, catalog.Wall}
	same, err := Comparison{Selection: c.Selection, Gates: gates, MaxTime: c.MaxTime}.trial()
	if err != nil {
		return nil, err
	}
	if same.workloads = slices.DeleteFunc(same.workloads, catalog.Workload.IsRetained); len(same.workloads) == 0 {
		return nil, errors.New("the selection has no timing workload; widen --filter")
	}
	planted := same
	planted.ExtraWork = map[string]float64{}
	for _, workload := range same.workloads {
		planted.ExtraWork[workload.Name] = c.Share
	}
	both, err := w.contenders(ctx, side.Pair[string]{Candidate: c.Engine, Reference: c.Engine})
	if err != nil {
		return nil, err
	}

	trust := &Trust{Repeats: c.Repeats, Share: c.Share, Verdict: evidence.Inconclusive}
	var ratios, resolutions []float64
	for repeat := range c.Repeats {
		result, err := w.try(ctx, same, both)
		if err != nil {
			return nil, err
		}
		if trust.Same.add(result); repeat == 0 {
			trust.Policy, trust.Cells = result.Policy, result.Cells
		}
		for _, cell := range result.Where(func(c evidence.Cell) bool { return c.Metric.IsTime() }) {
			if ratios = append(ratios, *cell.Ratio); cell.Metric == catalog.Wall && *cell.Low > 0 {
				resolutions = append(resolutions, *cell.Ratio / *cell.Low - 1)
			}
		}
		if result, err = w.try(ctx, planted, both); err != nil {
			return nil, err
		}
		trust.Planted.add(result)
		w.Seed++
	}
	spread := stats.Describe(resolutions, 1)
	trust.Error, trust.Resolution, trust.WorstResolution = stats.RMSError(ratios), spread.Median, spread.Max

	right := trust.Planted.Passed
	if 1+c.Share > gate.DefaultCeiling {
		right = trust.Planted.Failed
	}
	if trust.Same.Passed == trust.Same.Total() && right == trust.Planted.Total() {
		trust.Verdict = evidence.Pass
	}
	return trust, nil
}
