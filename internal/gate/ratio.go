package gate

import (
	"math"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/workload"
)

const (
	// strayAllocations is the most allocations that the Go runtime is assumed to make on its own in a sample.
	strayAllocations = 8
	// visibleChange is the least change of a ratio that is worth a mark.
	visibleChange = 0.01
	// LeastClockSteps is how many steps of the CPU clock a sample must span for its cpu cell to pass.
	LeastClockSteps = 20
	// mostUnseen is the largest share of contention that the machine may have hidden, in a cell that passes.
	mostUnseen = 0.25
)

// isStray reports whether a sample's allocations are few enough to be the runtime's own.
func isStray(t metric.Totals, units int) bool {
	return t.Allocs <= strayAllocations && 2*t.Allocs < int64(units) && t.Bytes <= strayAllocations<<10
}

// strayOnAverage applies isStray to the mean of the samples. Without it, one sample in which
// the runtime started a thread would keep a cell of 0 against 0 undecided for ever.
func strayOnAverage(samples []evidence.Sample) bool {
	var sum metric.Totals
	for _, s := range samples {
		sum.Allocs, sum.Bytes = sum.Allocs+s.Allocs, sum.Bytes+s.Bytes
	}
	count := int64(len(samples))
	return count > 0 && isStray(metric.Totals{Allocs: sum.Allocs / count, Bytes: sum.Bytes / count}, samples[0].Units)
}

// observe reads one metric from a workload's first pairs.
func (r Rule) observe(series *evidence.Series, m metric.Metric, pairs int) Observations {
	if series.IsLong() {
		return r.observeLong(series, m, pairs)
	}
	o := observationsOf(series, m, pairs)
	madeByUnits := m.Spec().FromHeap && !series.WeighsState(m)
	for _, of := range side.Both {
		samples := series.Samples.Of(of)[:pairs]
		amounts, sums := make([]float64, pairs), make([]float64, 0, pairs)
		onlyStrays := r.ForgivesRareStrays && strayOnAverage(samples)
		for i, s := range samples {
			if reference := series.Samples.Reference[i]; series.Procs > 1 && series.Kind.Spec().Repeats && isRuntimeNoise(o.workload, m, s, reference) {
				s = reference
			}
			if forgiven := madeByUnits && (onlyStrays || isStray(s.Totals, s.Units)); !forgiven {
				amounts[i] = m.In(s.Totals)
			}
			if i == 0 || s.LayoutNumber() != samples[i-1].LayoutNumber() {
				sums = append(sums, 0)
			}
			sums[len(sums)-1] += amounts[i]
		}
		*o.pairs.At(of), *o.layouts.At(of) = amounts, sums
	}
	return o
}

// status decides a ratio cell.
func (r Rule) status(p *evidence.Policy, o Observations) (evidence.Status, Bounds) {
	b := r.Bound(p, o)
	if o.unseen > mostUnseen {
		b.doubt = evidence.NoOverlap
	}
	if step := float64(p.Host.CPUClockStep); o.metric == metric.CPU && stats.Median(o.pairs.Reference) < LeastClockSteps*step {
		// Each reading can be off by a step, so the cell fails only beyond that.
		b.doubt = evidence.CoarseClock
		b.Low = min(b.Low, stats.Ratio(max(stats.Median(o.pairs.Candidate)-step, 0), stats.Median(o.pairs.Reference)+step))
	}
	ceiling, _ := ceilingOf(p.Gates, *o.workload, o.metric)
	enough := len(o.pairs.Candidate) >= p.Rule.LeastPairs(*o.workload)
	switch {
	case ceiling == 0:
		return evidence.Descriptive, b
	case enough && b.Low > ceiling:
		return evidence.Regression, b
	case enough && b.High <= ceiling && b.doubt == "":
		return evidence.Pass, b
	}
	return evidence.Inconclusive, b
}

// ratioCell judges one metric on all of a workload's pairs.
func (r Rule) ratioCell(p *evidence.Policy, series *evidence.Series, m metric.Metric) evidence.Cell {
	series = measuring(series, m)
	cell := r.cellOf(p, series, r.observe(series, m, series.Taken()))
	if series.Late == nil || series.Late.Taken() == 0 {
		return cell
	}
	return mergeLate(cell, r.lateCell(p, series, cell))
}

// measuring returns series.Measuring(m), or series itself if the run ended before that series had a pair.
func measuring(series *evidence.Series, m metric.Metric) *evidence.Series {
	if own := series.Measuring(m); own.Taken() > 0 {
		return own
	}
	return series
}

// cellOf judges one set of pairs.
func (r Rule) cellOf(p *evidence.Policy, series *evidence.Series, o Observations) evidence.Cell {
	m := o.metric
	cell := evidence.Cell{Workload: series.Name, Metric: m, Pairs: series.Taken()}
	cell.Ceiling, cell.Locked = ceilingOf(p.Gates, series.Workload, m)
	cell.Distributions = side.Map(o.pairs, func(totals []float64) stats.Distribution {
		return stats.Describe(totals, series.Divisor(m, series.Units))
	})
	cell.Candidate, cell.Reference = new(cell.Distributions.Candidate.Median), new(cell.Distributions.Reference.Median)

	var b Bounds
	cell.Status, b = r.status(p, o)
	ratio, mark := r.Centre(p, o)
	if r.hasInterval {
		ratio = min(max(ratio, b.Low), b.High)
		cell.Low, cell.High = finite(b.Low), finite(b.High)
	}
	cell.Ratio = finite(ratio)
	cell.FromZero = cell.Ratio == nil
	switch {
	case b.doubt != "":
		cell.Mark = b.doubt
	case mark != "":
		cell.Mark = mark
	case r.hasInterval && b.Low > 1+visibleChange:
		cell.Mark = evidence.Worse
	case r.hasInterval && b.StrictHigh < 1-visibleChange:
		cell.Mark = evidence.Better
	}
	return cell
}

// overrunCell is the wall cell of a workload that the candidate did not finish. Only a lower bound of the
// ratio is known. The cell never passes, as the workload's other metrics were not measured.
func overrunCell(g evidence.Gates, o evidence.Overrun) evidence.Cell {
	least := float64(o.Limit) / float64(max(o.Reference, 1))
	cell := evidence.Cell{
		Workload: o.Workload, Metric: metric.Wall, Reference: new(float64(o.Reference)),
		Ratio: &least, Low: &least, Status: evidence.Inconclusive, Mark: evidence.OutOfTime,
	}
	cell.Ceiling, _ = ceilingOf(g, workload.Workload{Name: o.Workload}, metric.Wall)
	if cell.Ceiling > 0 && least > cell.Ceiling {
		cell.Status = evidence.Regression
	}
	return cell
}

// FailsByOverrun reports whether a workload that the candidate did not finish is a regression.
func FailsByOverrun(p *evidence.Policy) bool {
	return slices.ContainsFunc(p.Overruns, func(o evidence.Overrun) bool { return overrunCell(p.Gates, o).Status == evidence.Regression })
}

func finite(x float64) *float64 {
	if math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// SeriesOf returns the series, short or long, that a cell's figures come from.
func (r *Result) SeriesOf(c evidence.Cell) *evidence.Series {
	return sourceSeries(r.Named(c.Workload), c)
}

func sourceSeries(series *evidence.Series, c evidence.Cell) *evidence.Series {
	if c.Mark == evidence.Late {
		return series.Late
	}
	return measuring(series, c.Metric)
}

// PairRatios lists the ratio of each pair that a cell's figures come from, in the order of the run.
func (r *Result) PairRatios(series *evidence.Series, c evidence.Cell) []float64 {
	series = sourceSeries(series, c)
	return ratiosOf(r.Rule.observe(series, c.Metric, series.Taken()).pairs)
}
