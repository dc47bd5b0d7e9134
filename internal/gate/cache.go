package gate

import (
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
)

// This file tells a bounded cache from a leak. See docs/leaks.md.

const (
	// FullCacheUnits is the warm-up of a full cache sample. At one entry a unit, it fills a cache of 65,536 entries.
	FullCacheUnits = 72_000
	// cacheSlack is how much a full cache may still grow, as a share of what it holds.
	cacheSlack = 0.25
)

// A plateau is one metric of a cache sample. Amounts are totals.
type plateau struct {
	// held is the range of the warm-up's readings, and growth is how far all later readings are above that range.
	held, growth float64
	// allowed is the most growth that is no leak, and units is the length of the warm-up.
	allowed, units float64
	// explained is set if held accounts for what the confirming samples kept. A leak may be in only some processes.
	explained bool
}

// isBounded reports whether the heap filled up and then stopped growing. It is false for nil.
func (p *plateau) isBounded() bool { return p != nil && p.explained && p.growth <= p.allowed }

// WantsLongerCacheSample reports whether one side's cache sample grew in bytes alone. A leak can do that, but so does
// the map of a full cache, which Go may resize once as its keys change. A cache that fills slowly does so too.
func WantsLongerCacheSample(p *evidence.Policy, series *evidence.Series, of side.Side) bool {
	stillGrows := func(m metric.Metric) bool {
		plateau := countLeak(p.Gates, series, m, true).plateauOf(series.Cache, of)
		return plateau != nil && plateau.growth > plateau.allowed
	}
	return stillGrows(metric.LeakedBytes) && !stillGrows(metric.LeakedObjects)
}

// plateauOf reads one side's cache sample. It returns nil if there is none, or if that side does not grow.
func (c leakCount) plateauOf(samples side.Pair[*evidence.CacheSample], of side.Side) *plateau {
	sample := samples.Of(of)
	if sample == nil || !c.leak.OnHeap || !c.grows(of) {
		return nil
	}
	var readings []float64
	var highest, deepestFall float64
	for _, reading := range slices.Concat(sample.Early, sample.Late) {
		amount := float64(c.leak.Left(reading))
		readings = append(readings, amount)
		highest = max(highest, amount)
		deepestFall = max(deepestFall, highest-amount)
	}
	// A cache that is cleared when full rises and falls, so compare the early peak with the late trough.
	early, late := readings[:len(sample.Early)], readings[len(sample.Early):]
	peak := slices.Max(early)
	p := &plateau{held: peak - slices.Min(early), growth: max(slices.Min(late)-peak, 0), units: float64(sample.Units)}
	p.explained = p.held >= c.counts.Of(of).Median/2

	// The readings can miss such a cache's peak, and a full map can still be resized. Neither adds objects to a cache
	// that never shrinks, so there a small leak cannot hide behind a large cache.
	slack := cacheSlack * p.held
	if !c.leak.InSteps {
		slack = min(slack, deepestFall)
	}
	p.allowed = max(slack, c.limit.Allowance+c.limit.Tolerance*p.units)
	return p
}
