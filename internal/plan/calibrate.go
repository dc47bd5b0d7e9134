package plan

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
)

// A Calibration is the plan of `calibrate`.
type Calibration struct {
	// Engine is "" for the frozen reference.
	Engine    string
	Selection catalog.Selection
	Repeats   int
	// Share is the extra work that the second run of each repeat plants.
	Share float64
	// Pairs, MaxTime and Benchtime are those of a Comparison.
	Benchtime evidence.Benchtime
	Pairs     int
	MaxTime   time.Duration
}

// tally counts how each of a result's workloads ended.
func tally(t *outcome.Tally, result *gate.Result) {
	for _, series := range result.Series {
		has := func(status evidence.Status) bool {
			return slices.ContainsFunc(result.Cells, func(c evidence.Cell) bool {
				return c.Workload == series.Name && c.Status == status
			})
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
func (w *Workspace) Calibrate(ctx context.Context, c Calibration) (*outcome.Trust, error) {
	w.Config = &config.File{Path: w.Config.Path, Exists: w.Config.Exists} // An accepted cost would hide the planted one.
	gates := gate.Defaults(metric.Ratios())
	gates.Metrics = metric.Where(func(s metric.Spec) bool { return s.Name.IsTime() })
	same, err := w.checked(Comparison{
		Selection: c.Selection, Gates: gates, MaxTime: c.MaxTime, Pairs: c.Pairs, Benchtime: c.Benchtime,
	}, false)
	if err != nil {
		return nil, err
	}
	same.workloads = slices.DeleteFunc(same.workloads, func(w evidence.Workload) bool { return !w.Kind.Repeats() })
	if len(same.workloads) == 0 {
		return nil, errors.New("the selection has no timing workload; widen --filter")
	}
	planted := same
	planted.ExtraWork = map[string]float64{}
	for _, workload := range same.workloads {
		planted.ExtraWork[workload.Name] = c.Share
	}
	both, err := w.buildSides(ctx, side.Pair[string]{Candidate: c.Engine, Reference: c.Engine})
	if err != nil {
		return nil, err
	}

	trust := &outcome.Trust{Repeats: c.Repeats, Share: c.Share, Verdict: evidence.Inconclusive}
	var ratios, resolutions []float64
	for repeat := range c.Repeats {
		result, err := w.compareAll(ctx, same, both)
		if err != nil {
			return nil, err
		}
		tally(&trust.Same, result)
		if repeat == 0 {
			trust.Policy, trust.Cells = result.Policy, result.Cells
		}
		for _, cell := range result.Where(func(c evidence.Cell) bool { return c.Metric.IsTime() && c.Ratio != nil }) {
			ratios = append(ratios, *cell.Ratio)
			if cell.Metric == metric.Wall && *cell.Low > 0 {
				resolutions = append(resolutions, *cell.Ratio / *cell.Low - 1)
			}
		}
		if result, err = w.compareAll(ctx, planted, both); err != nil {
			return nil, err
		}
		tally(&trust.Planted, result)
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
