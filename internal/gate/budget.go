package gate

import (
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/stats"
)

// Statistics are the figures that a budget may name.
var Statistics = []string{"min", "median", "mean", "p95"}

// figureOf describes a workload's batches.
func figureOf(series *evidence.Series) *evidence.Figure {
	figure := &evidence.Figure{Workload: series.Name}
	var wall, bytes, allocs, retained []float64
	for _, s := range series.Samples.Candidate {
		retained = append(retained, total(s, catalog.Retained))
		for _, b := range s.Intervals() {
			wall, bytes, allocs = append(wall, float64(b.WallNS)), append(bytes, float64(b.Bytes)), append(allocs, float64(b.Allocs))
		}
		figure.Units = s.Units
	}
	figure.Batches = len(wall)
	figure.Wall = stats.Describe(wall, figure.Units)
	figure.Bytes, figure.Allocs = stats.Describe(bytes, figure.Units), stats.Describe(allocs, figure.Units)
	if series.IsRetained() {
		figure.Retained = new(stats.Describe(retained, figure.Units))
	}
	return figure
}

// Measured is the figure that a line of a budget judges, if the run has it.
func (r *Result) Measured(a evidence.Allowance) (amount float64, ok bool) {
	if a.Workload == catalog.MinimalProgram {
		return float64(r.Policy.ProgramSize), a.Metric == catalog.Size && r.Policy.ProgramSize > 0
	}
	figure, ok := r.figuresByName[a.Workload]
	if !ok {
		return 0, false
	}
	d := map[catalog.Metric]*stats.Distribution{
		catalog.Wall: &figure.Wall, catalog.Bytes: &figure.Bytes, catalog.Allocs: &figure.Allocs, catalog.Retained: figure.Retained,
	}[a.Metric]
	switch {
	case d == nil:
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
	cell := evidence.Cell{Workload: a.Workload, Metric: a.Metric, Reference: a.Baseline, Limit: &a.Budget, Status: evidence.Pass}
	amount, ok := r.Measured(a)
	if !ok {
		cell.Status, cell.Mark = evidence.Regression, evidence.Unmeasured
		return cell
	}
	cell.Candidate = amount
	if cell.Ratio = finite(stats.Ratio(amount, a.Baseline)); cell.Ratio == nil {
		cell.FromZero = evidence.Introduced(a.Metric)
	}
	if amount > a.Budget || amount == a.Budget && a.Comparator == "<" {
		cell.Mark = evidence.OverBudget
		if !a.WarnOnly {
			cell.Status = evidence.Regression
		}
	}
	return cell
}
