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
	// stepMargin is the factor by which equal leaks can differ, as each process resizes its maps at other moments.
	stepMargin = DefaultCeiling
)

// ChecksLeaks reports whether a workload has leak cells under these gates.
func ChecksLeaks(g evidence.Gates, w workload.Workload) bool {
	return anyLeakCell(g, w, func(metric.Metric) bool { return true })
}

// anyLeakCell reports whether matches holds for any of a workload's gated leak metrics.
func anyLeakCell(g evidence.Gates, w workload.Workload, matches func(metric.Metric) bool) bool {
	gatedMatch := func(m metric.Metric) bool { return Selects(g, m) && matches(m) }
	return g.Leaks != nil && slices.ContainsFunc(w.Leaks(), gatedMatch)
}

// LeakSuspected reports whether all of one side's screening samples are over a limit. It is false if there are none.
func LeakSuspected(p *evidence.Policy, series *evidence.Series, of side.Side) bool {
	return len(series.Screening.Of(of)) > 0 && anyLeakCell(p.Gates, series.Workload, func(m metric.Metric) bool {
		c := countLeak(p.Gates, series, m, false)
		units := float64(c.set.Of(of)[0].Units)
		allowed := c.limit.Allowance + c.limit.Tolerance*units
		return c.counts.Of(of).Min > allowed
	})
}

// WantsConfirming reports whether a screened workload needs confirming samples: a side is suspected, or a fix claimed.
func WantsConfirming(p *evidence.Policy, series *evidence.Series) bool {
	claimed := len(series.Screening.Candidate) > 0 && anyLeakCell(p.Gates, series.Workload, func(m metric.Metric) bool {
		isOfCell := func(e evidence.Override) bool { return e.Cell() == m.Of(series.Name) }
		return slices.ContainsFunc(p.Gates.Expected, isOfCell)
	})
	return claimed || LeakSuspected(p, series, side.Candidate) || LeakSuspected(p, series, side.Reference)
}

// WantsCacheSample reports whether one side's heap is confirmed to grow, so that it has a leak or a large cache.
func WantsCacheSample(p *evidence.Policy, series *evidence.Series, of side.Side) bool {
	return isFullSet(series.Confirming) && anyLeakCell(p.Gates, series.Workload, func(m metric.Metric) bool {
		return m.Spec().Leak.OnHeap && countLeak(p.Gates, series, m, true).grows(of)
	})
}

// FailsByLeak reports whether any of a workload's leak cells is a regression so far.
func FailsByLeak(p *evidence.Policy, series *evidence.Series) bool {
	return anyLeakCell(p.Gates, series.Workload, func(m metric.Metric) bool {
		return RuleOf(p).leakCell(p.Gates, series, m).Status == evidence.Regression
	})
}

func isFullSet(set side.Pair[[]evidence.LeakSample]) bool {
	return len(set.Candidate) == evidence.LeakSamples && len(set.Reference) == evidence.LeakSamples
}

// A leakCount is one metric of a set of leak samples. Amounts are those of a whole sample.
type leakCount struct {
	leak   *metric.Leak
	limit  metric.LeakLimit
	set    side.Pair[[]evidence.LeakSample]
	counts side.Pair[stats.Distribution]
	// units is the size of the candidate's samples, or 0 if there are none. allowed is the limit for that size.
	units, allowed float64
}

func countLeak(g evidence.Gates, series *evidence.Series, m metric.Metric, confirming bool) leakCount {
	c := leakCount{leak: m.Spec().Leak, limit: g.Leaks[m.LeakKey()], set: series.Confirming}
	c.limit.Tolerance = max(c.limit.Tolerance, acceptedFor(g, series.Workload, m))
	if !confirming {
		// A screening sample is so short that a growing slice would fit within the full allowance.
		c.limit.Allowance *= c.leak.Screening
		c.set = series.Screening
	}
	c.counts = side.Map(c.set, func(samples []evidence.LeakSample) stats.Distribution {
		var amounts []float64
		for _, s := range samples {
			amounts = append(amounts, float64(c.leak.Left(s.Leftovers)))
		}
		return stats.Describe(amounts, 1)
	})
	if len(c.set.Candidate) > 0 {
		c.units = float64(c.set.Candidate[0].Units)
	}
	c.allowed = c.limit.Allowance + c.limit.Tolerance*c.units
	return c
}

// grows reports whether a side's median is over the limit, whatever the other side keeps.
func (c leakCount) grows(of side.Side) bool { return c.counts.Of(of).Median > c.allowed }

// leakCell judges the confirming samples if there are any. The screening ones can only
// pass a cell: over the limit, they may have caught a bounded cache still filling.
func (r Rule) leakCell(g evidence.Gates, series *evidence.Series, m metric.Metric) evidence.Cell {
	cell := evidence.Cell{Workload: series.Name, Metric: m, Status: evidence.Inconclusive}
	confirmed := isFullSet(series.Confirming)
	switch c := countLeak(g, series, m, confirmed); {
	case c.units < MinLeakUnits:
		cell.Mark = evidence.TooSlow
	case confirmed:
		c.compare(&cell, r.AllowsLeakSteps, evidence.Regression)
		if r.FindsFixedLeaks {
			c.judgeGrowth(&cell, series.Cache)
		}
	case r.ComparesScreenings && len(c.set.Reference) > 0:
		c.compare(&cell, r.AllowsLeakSteps, evidence.Inconclusive)
	default:
		// A real leak shows in every sample, and the runtime's growth only in some.
		c.describe(&cell, side.Map(c.counts, func(d stats.Distribution) float64 { return d.Min }))
		if c.counts.Candidate.Min <= c.allowed {
			cell.Status = evidence.Pass
		}
	}
	if !Selects(g, m) {
		cell.Status = evidence.Descriptive
	}
	return cell
}

// describe gives a cell its figures, for each unit.
func (c leakCount) describe(cell *evidence.Cell, kept side.Pair[float64]) {
	cell.Candidate, cell.Limit, cell.Pairs = new(kept.Candidate/c.units), finite(c.allowed/c.units), len(c.set.Candidate)
	if len(c.set.Reference) > 0 {
		cell.Reference = new(kept.Reference / float64(c.set.Reference[0].Units))
	}
}

// compare judges the difference of the two sides' medians. A cell that is over its limit gets the status ifOver.
func (c leakCount) compare(cell *evidence.Cell, allowSteps bool, ifOver evidence.Status) {
	kept := side.Map(c.counts, func(d stats.Distribution) float64 { return d.Median })
	c.describe(cell, kept)

	// A reference that happened to free something does not make the candidate leak.
	over := kept.Candidate-max(kept.Reference, 0) > c.allowed
	if c.leak.InSteps && c.grows(side.Reference) && allowSteps {
		// Hash seeds differ between processes, so a map that holds a leak is resized at different moments.
		// Equal leaks can then differ by a whole resize, so require a clear margin over every reference sample.
		over = c.counts.Candidate.Min > stepMargin*c.counts.Reference.Max+c.allowed
	}
	if over {
		cell.Status = ifOver
		return
	}
	cell.Status = evidence.Pass
	if c.grows(side.Candidate) && c.grows(side.Reference) {
		cell.Mark = evidence.SharedLeak
	}
}

// judgeGrowth revises a compared cell by each side's cache sample, and gives it a ratio if the reference leaks.
func (c leakCount) judgeGrowth(cell *evidence.Cell, samples side.Pair[*evidence.CacheSample]) {
	own, other := c.plateauOf(samples, side.Candidate), c.plateauOf(samples, side.Reference)
	if own.isBounded() {
		cell.Status, cell.Mark = evidence.Pass, evidence.Bounded
		cell.Candidate, cell.Held = new(own.growth/own.units), &own.held
		c.counts.Candidate = stats.Distribution{}
	}
	switch {
	case other.isBounded():
		cell.Reference = new(other.growth / other.units)
		// A cache that has lost its bound grows like the reference's until that one is full.
		if own != nil && own.growth-other.growth > own.allowed {
			cell.Status, cell.Mark, cell.Candidate = evidence.Regression, "", new(own.growth/own.units)
		}
	case own.isBounded() && other == nil: // The reference may have the same cache.
	case c.grows(side.Reference):
		c.giveRatio(cell)
	}
}

// giveRatio sets the ratio of a leak that the reference has. Its bounds are those of the extreme samples.
func (c leakCount) giveRatio(cell *evidence.Cell) {
	candidate, reference := c.counts.Candidate, c.counts.Reference
	// Up to the allowance is the runtime's own growth.
	leaked := func(amount float64) float64 {
		if amount <= c.limit.Allowance {
			return 0
		}
		return amount
	}
	low := max(candidate.Min-c.limit.Allowance, 0) / reference.Max
	high := stats.Ratio(leaked(candidate.Max), max(reference.Min-c.limit.Allowance, 0))
	if c.leak.InSteps {
		low, high = low/stepMargin, high*stepMargin
	}
	cell.Ratio, cell.Low, cell.High = new(leaked(candidate.Median)/reference.Median), &low, finite(high)
	if !c.grows(side.Candidate) && LeakShrank(*cell) {
		cell.Mark = evidence.Better
	}
}

// LeakShrank reports whether a cell is of a leak that the candidate has fixed, or made clearly smaller.
func LeakShrank(c evidence.Cell) bool {
	return c.Metric.IsLeak() && c.High != nil && *c.High < 1/stepMargin
}
