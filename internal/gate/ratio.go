package gate

import (
	"math"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
)

const (
	// Alpha is the error rate of the sequential rule.
	Alpha = 0.05
	// LeastPairs are taken before any gated verdict.
	LeastPairs = 15
	// strayAllocations is the most that the Go runtime is taken to make on its own in a sample.
	strayAllocations = 8
	// visibleChange is the least change that is worth a mark.
	visibleChange = 0.01
)

// total is a sample's raw amount. Ratios are taken of totals, as both sides ran
// the same units: dividing first would blur an exact 1.10.
func total(s evidence.Sample, m catalog.Metric) float64 {
	stray := s.Allocs <= strayAllocations && 2*s.Allocs < int64(s.Units) && s.Bytes <= strayAllocations<<10
	if stray && !m.IsTime() {
		return 0
	}
	return float64(max(s.Total(m), 0))
}

func totals(series *evidence.Series, m catalog.Metric, pairs int) side.Pair[[]float64] {
	return side.Map(series.Samples, func(samples []evidence.Sample) []float64 {
		amounts := make([]float64, pairs)
		for i := range amounts {
			amounts[i] = total(samples[i], m)
		}
		return amounts
	})
}

// PairRatios lists a cell's ratio in each pair, in the order of the run.
func PairRatios(series *evidence.Series, m catalog.Metric) []float64 {
	return ratiosOf(totals(series, m, series.Pairs()))
}

func ratiosOf(amounts side.Pair[[]float64]) []float64 {
	ratios := make([]float64, len(amounts.Candidate))
	for i := range ratios {
		ratios[i] = stats.Ratio(amounts.Candidate[i], amounts.Reference[i])
	}
	return ratios
}

func finite(x float64) *float64 {
	if math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// ratioCell judges one metric on a workload's first pairs.
func ratioCell(p *evidence.Policy, series *evidence.Series, m catalog.Metric, pairs int) evidence.Cell {
	amounts := totals(series, m, pairs)
	cell := evidence.Cell{Workload: series.Name, Metric: m, Pairs: pairs}
	cell.Ceiling, cell.Locked = ceilingOf(p.Gates, series.Workload.Workload, m)
	cell.Distributions = side.Map(amounts, func(a []float64) stats.Distribution { return stats.Describe(a, series.Units) })
	cell.Candidate, cell.Reference = cell.Distributions.Candidate.Median, cell.Distributions.Reference.Median

	var ratio, low, high float64
	if p.Rule.Kind == evidence.Fixed {
		ratio = stats.Ratio(stats.Median(amounts.Candidate), stats.Median(amounts.Reference))
		low, high = ratio, ratio
		spread := max(cell.Distributions.Candidate.CV, cell.Distributions.Reference.CV)
		if p.Gates.MaxCV > 0 && m.IsTime() && !series.IsRetained() && spread > p.Gates.MaxCV {
			// Such a cell cannot pass, and fails only if even the candidate's best sample does.
			cell.Mark, low = evidence.Noisy, stats.Ratio(cell.Distributions.Candidate.Min, cell.Reference)
		}
	} else {
		// A pass needs every cell to pass, so only alarms are corrected for their number.
		sorted, alarmAlpha := stats.Sorted(ratiosOf(amounts)), alarmAlpha(p.Rule)
		ratio, low, high = stats.Median(sorted), stats.LowerBound(sorted, alarmAlpha), stats.UpperBound(sorted, p.Rule.Alpha)
		cell.Low, cell.High = finite(low), finite(high)
		if low > 1+visibleChange {
			cell.Mark = evidence.Worse
		} else if stats.UpperBound(sorted, alarmAlpha) < 1-visibleChange {
			cell.Mark = evidence.Better
		}
	}
	if cell.Ratio = finite(ratio); cell.Ratio == nil {
		cell.FromZero = evidence.Introduced(m)
	}

	switch {
	case cell.Ceiling == 0:
		cell.Status = evidence.Descriptive
	case pairs >= p.Rule.Pairs && low > cell.Ceiling:
		cell.Status = evidence.Regression
	case pairs >= p.Rule.Pairs && high <= cell.Ceiling && cell.Mark != evidence.Noisy:
		cell.Status = evidence.Pass
	default:
		cell.Status = evidence.Inconclusive
	}
	return cell
}

func alarmAlpha(rule evidence.Rule) float64 { return rule.Alpha / float64(rule.Cells) }

// CanFail reports whether so many pairs are enough for a cell to fail at all.
func CanFail(rule evidence.Rule, pairs int) bool {
	return stats.Quorum(pairs, alarmAlpha(rule)) <= pairs
}

// Decided is the stopping rule: whether a workload's first pairs decide all its ratio cells.
func Decided(p *evidence.Policy, series *evidence.Series, pairs int) bool {
	if pairs < p.Rule.Pairs {
		return false
	}
	for _, m := range series.GCMode.Metrics() {
		if ratioCell(p, series, m, pairs).Status == evidence.Inconclusive {
			return false
		}
	}
	return true
}
