// Package calibrate finds out how far the timings of this machine can be trusted.
package calibrate

import (
	"context"
	"errors"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/workload"
)

// Options say how often to make both comparisons, and what share of extra work to plant in the second.
type Options struct {
	Repeats int
	Share   float64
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

// Run compares the candidate with itself, without and with extra work on one side.
func Run(ctx context.Context, lab *experiment.Lab, r experiment.Request, c Options) (*outcome.Calibration, error) {
	r.Gates, r.Versions.Reference = gate.Defaults(metric.Ratios()), r.Versions.Candidate
	r.Gates.Metrics = metric.Where(func(s metric.Spec) bool { return s.Name.IsTime() })
	both, same, err := r.Prepare(ctx, lab.Sides(ctx, r.Builder, r.Versions, side.Both[:]...))
	if err != nil {
		return nil, err
	}
	same.Workloads = slices.DeleteFunc(same.Workloads, func(w workload.Workload) bool { return !w.Kind.Spec().Repeats })
	if len(same.Workloads) == 0 {
		return nil, errors.New("the selection has no timing workload; widen --filter")
	}
	extraWork := map[string]float64{}
	for _, w := range same.Workloads {
		extraWork[w.Name] = c.Share
	}
	trust := &outcome.Calibration{Repeats: c.Repeats, Share: c.Share, Verdict: evidence.Inconclusive}
	var ratios, resolutions []float64
	for repeat := range c.Repeats {
		result, err := lab.RunAll(ctx, both, same)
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
		planted := same
		planted.ExtraWork = extraWork
		if result, err = lab.RunAll(ctx, both, planted); err != nil {
			return nil, err
		}
		tally(&trust.Planted, result)
		same.Seed++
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
