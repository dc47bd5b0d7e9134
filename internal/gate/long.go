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

// This file judges long samples. They are slow to take, so a cell has only a few. See docs/method.md.

const (
	// timeNoise and countNoise are the minimum expected standard deviation of a long pair's log ratio.
	// timeNoise is for times and peak memory, and countNoise for heap counts.
	timeNoise, countNoise = 0.03, 0.01
	// ConfirmingPairs is how many long pairs an unsettled workload gets, even when time has run out.
	ConfirmingPairs = 3
)

// fewRatios describes long pairs, with the noise that is expected of them.
func fewRatios(o Observations) stats.FewRatios {
	noise := timeNoise
	if o.metric.Spec().FromHeap {
		noise = countNoise
	}
	// A long pair averages out only part of a short pair's noise, since much of it is fixed per process.
	return stats.NewFewRatios(o.Ratios(), max(noise, o.shortNoise/2))
}

func longBounds(p *evidence.Policy, o Observations) (b Bounds) {
	few := fewRatios(o)
	b.Low, b.StrictHigh = few.StrictBounds(alarmAlpha(p))
	b.High = few.UpperBound(p.Rule.Alpha)
	return b
}

// isRuntimeNoise reports whether the Go runtime's own activity can explain how two samples differ in m.
// The runtime allocates for each thread and each blocked goroutine. With several Ps, their number varies by chance,
// and so does how far the heap overshoots while a collection waits for a core.
func isRuntimeNoise(w *workload.Workload, m metric.Metric, a, b evidence.Sample) bool {
	const allocsPerP, bytesEach, overshoot = 32, 512, 16 << 20
	if m.Spec().PerProcess {
		return w.Procs > 1 && w.IsLong() && max(a.PeakRSS-b.PeakRSS, b.PeakRSS-a.PeakRSS) <= overshoot
	}
	differ := func(ofA, ofB int64) float64 {
		return math.Abs(float64(ofA)/float64(a.Units) - float64(ofB)/float64(b.Units))
	}
	allocs := min(0.5, float64(allocsPerP*max(w.Procs, 1))/float64(min(a.Units, b.Units)))
	return m.Spec().FromHeap && !w.WeighsState(m) && differ(a.Allocs, b.Allocs) <= allocs && differ(a.Bytes, b.Bytes) <= allocs*bytesEach
}

// observeLong reads a metric from long pairs. A sample that stopped early is scaled up to the planned units.
func (r Rule) observeLong(series *evidence.Series, m metric.Metric, pairs int) Observations {
	o := observationsOf(series, m, pairs)
	total := func(s evidence.Sample) float64 {
		return m.In(s.Totals) * float64(series.Divisor(m, series.Units)) / float64(series.Divisor(m, s.Units))
	}
	for i := range pairs {
		candidate, reference := series.Samples.Candidate[i], series.Samples.Reference[i]
		if m.IsTime() && candidate.Method != series.Samples.Candidate[pairs-1].Method {
			continue // Pairs that ran together take the place of the earlier ones. See WantsTogether.
		}
		if isRuntimeNoise(o.workload, m, candidate, reference) {
			candidate = reference
		}
		o.pairs.Candidate, o.pairs.Reference = append(o.pairs.Candidate, total(candidate)), append(o.pairs.Reference, total(reference))
	}
	o.layouts = o.pairs
	return o
}

// lateCell judges the long pairs of a cell that also has short pairs. It also passes an undecided cell whose
// ratio is within the ceiling, if its upper bound is at most DefaultCeiling times the short pairs' ratio.
func (r Rule) lateCell(p *evidence.Policy, series *evidence.Series, early evidence.Cell) evidence.Cell {
	o := r.observe(series.Late, early.Metric, series.Late.Taken())
	if ratios := ratiosOf(r.observe(series, early.Metric, series.Taken()).pairs); slices.Min(ratios) > 0 && finite(slices.Max(ratios)) != nil {
		o.shortNoise = stats.LogError(ratios) * math.Sqrt(float64(len(ratios)))
	}
	if early.Metric.IsTime() && ranApart(series.Late) {
		o.shortNoise = max(o.shortNoise, drift(series, early.Metric))
	}
	late := r.cellOf(p, series.Late, o)
	if late.Status == evidence.Inconclusive && !late.Mark.IsDoubt() && late.High != nil &&
		*late.Ratio <= late.Ceiling && *late.High <= DefaultCeiling*early.RatioOrInf() {
		late.Status = evidence.Pass
	}
	return late
}

// mergeLate combines a cell's short-pair and long-pair results. It uses the long pairs' figures if they are worse.
func mergeLate(early, late evidence.Cell) evidence.Cell {
	cell := early
	shownWorse := late.FromZero && !early.FromZero && late.Pairs > 1 ||
		late.Low != nil && early.High != nil && *late.Low > *early.High
	switch {
	case early.Status == evidence.Regression:
	case late.Status == evidence.Regression, late.Status == evidence.Inconclusive && early.Status == evidence.Pass:
		cell = late
		cell.Mark = evidence.Late
	case shownWorse:
		cell = late
		cell.Mark, cell.Status = evidence.Late, early.Status
	}
	cell.Early, cell.Late = &evidence.Reading{Ratio: early.Ratio, Pairs: early.Pairs}, &evidence.Reading{Ratio: late.Ratio, Pairs: late.Pairs}
	return cell
}

// WantsLongPair reports whether a workload needs another long pair. One that has a regression needs no more.
func WantsLongPair(p *evidence.Policy, series *evidence.Series) bool {
	if series.Late == nil || series.Failed {
		return false
	}
	r, wanted := RuleOf(p), false
	for _, m := range series.Ratios() {
		cell := r.ratioCell(p, series, m)
		switch {
		case cell.Status == evidence.Regression:
			return false
		case cell.Status == evidence.Descriptive:
		case series.Measuring(m) == series.Late:
			wanted = wanted || r.needsMorePairs(p, r.observe(series.Late, m, series.Late.Taken()))
		case cell.Mark == evidence.Late:
			wanted = wanted || cell.Status == evidence.Inconclusive
		case cell.Late.Ratio != nil && *cell.Late.Ratio > DefaultCeiling*cell.RatioOrInf():
			// The long pairs pass, but look clearly worse than the short ones. Confirm it, or a gain is overstated.
			wanted = wanted || series.Late.Taken() < ConfirmingPairs
		}
	}
	return wanted
}

// LongTimeBounds bounds the ratio of the times of a few long pairs.
func LongTimeBounds(times side.Pair[[]float64]) (low, high float64) {
	return stats.NewFewRatios(ratiosOf(times), timeNoise).StrictBounds(Alpha)
}
