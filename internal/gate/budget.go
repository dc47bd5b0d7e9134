package gate

import (
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/stats"
)

// Statistics are the figures that a budget may name.
var Statistics = []string{"min", "median", "mean", "p95"}

// figureOf computes the distribution of each metric over a workload's batches.
func figureOf(series *evidence.Series) *evidence.Figure {
	samples := series.Samples.Candidate
	figure := &evidence.Figure{Workload: series.Name, Units: samples[0].Units, Of: map[metric.Metric]stats.Distribution{}}
	for _, m := range series.Ratios() {
		var totals []float64
		for _, s := range samples {
			for _, interval := range s.Intervals() {
				totals = append(totals, m.In(interval))
			}
		}
		figure.Batches, figure.Of[m] = len(totals), stats.Describe(totals, series.Divisor(m, figure.Units))
	}
	return figure
}

// Measured returns the amount to compare with a budget line. ok is false if the run did not measure it.
func (r *Result) Measured(a evidence.Allowance) (amount float64, ok bool) {
	if a.Workload == evidence.MinimalProgram {
		return float64(r.Policy.ProgramSize), a.Metric == metric.Size && r.Policy.ProgramSize > 0
	}
	figure, ok := r.figuresByName[a.Workload]
	if !ok {
		return 0, false
	}
	d, ok := figure.Of[a.Metric]
	switch {
	case !ok:
		return 0, false
	case a.Statistic != "":
		return map[string]float64{"min": d.Min, "median": d.Median, "mean": d.Mean, "p95": d.P95}[a.Statistic], true
	case a.Metric.IsTime() || a.Budget == 0:
		// Noise only ever adds time, and the runtime only ever adds allocations.
		return d.Min, true
	}
	// The mean counts what is allocated only now and then, as a median would not.
	return d.Mean, true
}

func (r *Result) budgetCell(a evidence.Allowance) evidence.Cell {
	cell := evidence.Cell{
		Workload: a.Workload, Metric: a.Metric, Reference: &a.Baseline, Limit: &a.Budget, Status: evidence.Pass,
	}
	amount, ok := r.Measured(a)
	if !ok {
		cell.Status, cell.Mark = evidence.Regression, evidence.Unmeasured
		return cell
	}
	cell.Candidate = &amount
	cell.Ratio = finite(stats.Ratio(amount, a.Baseline))
	cell.FromZero = cell.Ratio == nil
	if amount > a.Budget || amount == a.Budget && a.Comparator == "<" {
		cell.Mark = evidence.OverBudget
		if !a.WarnOnly {
			cell.Status = evidence.Regression
		}
	}
	return cell
}
