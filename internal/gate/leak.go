package gate

import (
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
)

// TellingUnits is the least count in which one kept object a unit stands well
// clear of the default limits.
const TellingUnits = 64

// DefaultLeakLimits lets the runtime's own bookkeeping through, and little else.
func DefaultLeakLimits() evidence.LeakLimits {
	return evidence.LeakLimits{
		Objects: evidence.LeakLimit{Allowance: 16, Tolerance: 0.5},
		Bytes:   evidence.LeakLimit{Allowance: 1024, Tolerance: 0.5},
	}
}

// ChecksLeaks reports whether a workload has leak cells under these gates.
func ChecksLeaks(g evidence.Gates, series *evidence.Series) bool {
	return g.Leaks != nil && !series.IsRetained() && (Selects(g, catalog.LeakedObjects) || Selects(g, catalog.LeakedBytes))
}

// LeakSuspected reports whether a workload needs a second set of leak samples.
func LeakSuspected(g evidence.Gates, series *evidence.Series) bool {
	for _, m := range catalog.LeakMetrics {
		if cell := leakCell(g, series, m); cell.Status == evidence.Inconclusive && cell.Mark != evidence.TooSlow {
			return true
		}
	}
	return false
}

func whole(set side.Pair[[]evidence.LeakSample]) bool {
	return len(set.Candidate) == evidence.LeakSamples && len(set.Reference) == evidence.LeakSamples
}

// leakCell judges the second set of samples if there is one. The first can only
// pass a cell: over the limit, it may have caught a bounded cache still filling.
func leakCell(g evidence.Gates, series *evidence.Series, m catalog.Metric) evidence.Cell {
	cell := evidence.Cell{Workload: series.Name, Metric: m, Status: evidence.Inconclusive}
	set, confirmed := series.Leaks, whole(series.ConfirmedLeaks)
	if confirmed {
		set = series.ConfirmedLeaks
	}
	if !whole(set) || set.Candidate[0].Units < TellingUnits {
		cell.Mark = evidence.TooSlow
	} else {
		judgeLeak(&cell, *g.Leaks, set, confirmed)
	}
	if !Selects(g, m) {
		cell.Status = evidence.Descriptive
	}
	return cell
}

func judgeLeak(cell *evidence.Cell, limits evidence.LeakLimits, set side.Pair[[]evidence.LeakSample], confirmed bool) {
	limit, amount := limits.Bytes, func(s evidence.LeakSample) int64 { return s.Bytes }
	if cell.Metric == catalog.LeakedObjects {
		limit, amount = limits.Objects, func(s evidence.LeakSample) int64 { return s.Objects }
	}
	if cell.Metric == catalog.LeakedBytes && !confirmed {
		// In so few units, a growing slice would fit within the whole allowance.
		limit.Allowance /= 16
	}
	kept := side.Map(set, func(samples []evidence.LeakSample) float64 {
		var amounts []float64
		for _, s := range samples {
			amounts = append(amounts, float64(amount(s)))
		}
		return stats.Median(amounts)
	})
	units := float64(set.Candidate[0].Units)
	allowed := limit.Allowance + limit.Tolerance*units
	cell.Candidate, cell.Reference, cell.Limit = kept.Candidate/units, kept.Reference/units, finite(allowed/units)
	cell.Pairs = evidence.LeakSamples

	// A reference that happened to free something does not make the candidate leak.
	switch over := kept.Candidate-max(kept.Reference, 0) > allowed; {
	case over && confirmed:
		cell.Status = evidence.Regression
	case !over:
		cell.Status = evidence.Pass
		if min(kept.Candidate, kept.Reference) > allowed {
			cell.Mark = evidence.SharedLeak
		}
	}
}
