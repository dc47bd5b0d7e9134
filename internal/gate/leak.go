package gate

import (
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/workload"
)

const (
	// MinLeakUnits is the fewest units in a leak sample for which one leaked object per unit
	// clearly exceeds the default limits.
	MinLeakUnits = 64
	// FullLeakUnits is the longest gap, in units, between a leak's allocations that a full leak sample still detects.
	FullLeakUnits = 1024
)

// ChecksLeaks reports whether a workload has leak cells under these gates.
func ChecksLeaks(g evidence.Gates, w workload.Workload) bool {
	return g.Leaks != nil && slices.ContainsFunc(w.Leaks(), func(m metric.Metric) bool { return Selects(g, m) })
}

// LeakSuspected reports whether a workload's first leak samples are over a limit, so that it needs more.
func LeakSuspected(p *evidence.Policy, series *evidence.Series) bool {
	return RuleOf(p).anyLeakCell(p, series, func(c evidence.Cell) bool {
		return c.Status == evidence.Inconclusive && c.Mark != evidence.TooSlow
	})
}

func (r Rule) anyLeakCell(p *evidence.Policy, series *evidence.Series, matches func(evidence.Cell) bool) bool {
	return ChecksLeaks(p.Gates, series.Workload) &&
		slices.ContainsFunc(series.Leaks(), func(m metric.Metric) bool { return matches(r.leakCell(p.Gates, series, m)) })
}

func isFullSet(set side.Pair[[]evidence.LeakSample]) bool {
	return len(set.Candidate) == evidence.LeakSamples && len(set.Reference) == evidence.LeakSamples
}

// leakCell judges the confirming samples if there are any. The screening ones can only
// pass a cell: over the limit, they may have caught a bounded cache still filling.
func (r Rule) leakCell(g evidence.Gates, series *evidence.Series, m metric.Metric) evidence.Cell {
	cell := evidence.Cell{Workload: series.Name, Metric: m, Status: evidence.Inconclusive}
	set, confirmed := series.Screening, isFullSet(series.Confirming)
	if confirmed {
		set = series.Confirming
	}
	if !confirmed && len(set.Candidate) == 0 || set.Candidate[0].Units < MinLeakUnits {
		cell.Mark = evidence.TooSlow
	} else {
		limit := g.Leaks[m.LeakKey()]
		limit.Tolerance = max(limit.Tolerance, acceptedFor(g, series.Workload, m))
		r.judgeLeak(&cell, limit, set, confirmed)
	}
	if !Selects(g, m) {
		cell.Status = evidence.Descriptive
	}
	return cell
}

func (r Rule) judgeLeak(cell *evidence.Cell, limit metric.LeakLimit, set side.Pair[[]evidence.LeakSample], confirmed bool) {
	leak := cell.Metric.Spec().Leak
	counts := side.Map(set, func(samples []evidence.LeakSample) stats.Distribution {
		var amounts []float64
		for _, s := range samples {
			amounts = append(amounts, float64(leak.Left(s.Leftovers)))
		}
		return stats.Describe(amounts, 1)
	})
	kept := side.Map(counts, func(d stats.Distribution) float64 { return d.Median })
	if len(set.Reference) == 0 {
		kept.Candidate = counts.Candidate.Min // A real leak shows in every sample; the runtime's growth only in some.
	}
	if !confirmed {
		// A screening sample is so short that a growing slice would fit within the full allowance.
		limit.Allowance *= leak.Screening
	}
	units := float64(set.Candidate[0].Units)
	allowed := limit.Allowance + limit.Tolerance*units
	cell.Candidate, cell.Reference, cell.Limit = kept.Candidate/units, kept.Reference/units, finite(allowed/units)
	cell.Pairs = len(set.Candidate)

	// A reference that happened to free something does not make the candidate leak.
	over := kept.Candidate-max(kept.Reference, 0) > allowed
	if leak.InSteps && kept.Reference > allowed && r.AllowsLeakSteps {
		// Hash seeds differ between processes, so a map that holds a leak is resized at different moments.
		// Equal leaks can then differ by a whole resize, so require a clear margin over every reference sample.
		over = counts.Candidate.Min > DefaultCeiling*counts.Reference.Max+allowed
	}
	switch {
	case over && confirmed:
		cell.Status = evidence.Regression
	case !over:
		cell.Status = evidence.Pass
		if min(kept.Candidate, kept.Reference) > allowed {
			cell.Mark = evidence.SharedLeak
		}
	}
}
