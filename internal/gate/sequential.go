package gate

import (
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/stats"
)

// This file is the rule of compare: sample until anytime-valid confidence bounds
// put each cell on one side of its ceiling. docs/method.md explains it.

// alarmAlpha is the error rate of one cell's failure. A pass needs every cell to
// pass, so only alarms are corrected for their number (Bonferroni).
func alarmAlpha(p *evidence.Policy) float64 { return p.Rule.Alpha / float64(p.Rule.Cells) }

// meanBounds bounds the ratio of the means, since the mean is what users pay. One outlier widens those
// bounds, so a sign test on the median can also fail the cell. Each test gets half of the error rate.
func meanBounds(p *evidence.Policy, o Observations) Bounds {
	if o.workload.IsLong() {
		return longBounds(p, o)
	}
	candidate, reference, strict := o.layouts.Candidate, o.layouts.Reference, alarmAlpha(p)/2
	_, high := stats.MeanRatioBounds(candidate, reference, p.Rule.Alpha)
	meanLow, strictHigh := stats.MeanRatioBounds(candidate, reference, strict)
	medianLow, _ := stats.MedianBounds(stats.Sorted(ratiosOf(o.layouts)), strict)
	low := max(meanLow, medianLow)
	return Bounds{Low: low, High: max(low, high), StrictHigh: max(low, strictHigh)}
}

// typicalRatio is the Hodges-Lehmann estimate, which is more precise than the ratio of the means. If it lies
// outside the mean's bounds, the costs are skewed, and the ratio of the means is returned instead.
func typicalRatio(p *evidence.Policy, o Observations) (float64, evidence.Mark) {
	if o.workload.IsLong() {
		return fewRatios(o).Mean(), ""
	}
	typical := stats.HodgesLehmann(o.Ratios())
	low, high := stats.MeanRatioBounds(o.layouts.Candidate, o.layouts.Reference, p.Rule.Alpha)
	if low <= typical && typical <= high {
		return typical, ""
	}
	mean := stats.MeanRatio(o.pairs.Candidate, o.pairs.Reference)
	if mean > typical*(1+2*visibleChange) {
		return mean, evidence.Uneven
	}
	return mean, ""
}

// Decided is the stopping rule: it reports whether a workload's first pairs settle all its ratio cells.
func (r Rule) Decided(p *evidence.Policy, series *evidence.Series, pairs int) bool {
	if pairs < p.Rule.LeastPairs(series.Workload) {
		return false
	}
	return !slices.ContainsFunc(series.Ratios(), func(m metric.Metric) bool {
		return series.Measuring(m) == series && r.needsMorePairs(p, r.observe(series, m, pairs))
	})
}

// needsMorePairs reports whether a cell needs more pairs. One with a coarse clock does not, as they cannot help.
func (r Rule) needsMorePairs(p *evidence.Policy, o Observations) bool {
	status, b := r.status(p, o)
	return b.doubt != evidence.CoarseClock && (status == evidence.Inconclusive || boundsTooWide(p, o, status, b))
}

// Fails reports whether any of a workload's cells is a regression so far.
func Fails(p *evidence.Policy, series *evidence.Series) bool {
	r := RuleOf(p)
	for _, m := range series.Ratios() {
		if r.ratioCell(p, series, m).Status == evidence.Regression {
			return true
		}
	}
	return FailsByLeak(p, series)
}
