package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/workload"
)

// This file covers results other than ceilings: changes either way, expected gains, and the precision of ratios.

// Moved lists the cells that are shown to be better, and those shown to be worse, each with the largest change first.
// Time cells are left out if the run used one layout, since the layout alone can change them.
func (r *Result) Moved() (better, worse []evidence.Cell) {
	for _, c := range r.Cells {
		switch {
		case c.Metric.IsTime() && !r.Policy.Rule.FreshLayouts:
		case c.Mark == evidence.Better, LeakShrank(c):
			better = append(better, c)
		case c.Low != nil && *c.Low > 1+visibleChange, c.FromZero && (c.Mark == evidence.Worse || c.Mark == evidence.Late):
			worse = append(worse, c)
		}
	}
	slices.SortStableFunc(better, func(a, b evidence.Cell) int { return cmp.Compare(a.RatioOrInf(), b.RatioOrInf()) })
	slices.SortStableFunc(worse, func(a, b evidence.Cell) int { return cmp.Compare(b.RatioOrInf(), a.RatioOrInf()) })
	return better, worse
}

// A Claim is an expected gain, and how it ended.
type Claim struct {
	Workload string        `json:"workload"`
	Metric   metric.Metric `json:"metric"`
	Expected float64       `json:"expected"`
	// Shown is set if the ratio's upper bound is within Expected, and Refuted if its lower bound is above that.
	// A claim on a leak that the reference does not have is refuted too.
	Shown   bool `json:"shown"`
	Refuted bool `json:"refuted"`
}

// Claims lists the expected gains. A shard has only those of its own workloads.
func (r *Result) Claims() (claims []Claim) {
	for _, e := range r.Policy.Gates.Expected {
		claim := Claim{Workload: e.Workload, Metric: e.Metric, Expected: e.Ceiling}
		if c := r.Cell(e.Workload, e.Metric); c != nil {
			claim.Shown = c.High != nil && *c.High <= e.Ceiling && !c.Mark.IsDoubt()
			claim.Refuted = c.Low != nil && *c.Low > e.Ceiling || c.FromZero || NothingToFix(*c)
		} else if r.Policy.Shard != nil {
			continue
		}
		claims = append(claims, claim)
	}
	return claims
}

// NothingToFix reports whether a cell is of a leak for which the reference was counted, and found not to have it.
func NothingToFix(c evidence.Cell) bool {
	return c.Metric.IsLeak() && c.Ratio == nil && c.Reference != nil
}

// NotShown lists the claims that keep a run from passing.
func (r *Result) NotShown() []Claim {
	return slices.DeleteFunc(r.Claims(), func(c Claim) bool { return c.Shown })
}

func checkExpected(g evidence.Gates, workloads []workload.Workload) error {
	for _, e := range g.Expected {
		_, err := checkCell(g, e, workloads, e.Metric.IsLeak())
		if err == nil && e.Metric.IsLeak() && g.Leaks == nil {
			err = errors.New("the leak gate is off, so no leak is counted; pass --leaks")
		}
		if err != nil {
			return fmt.Errorf("--expect %s: %w", e.Cell(), err)
		}
	}
	return nil
}

// precise reports whether an interval's half-width is at most share times its midpoint. A share of 0 always passes.
func precise(low, high, share float64) bool {
	return share == 0 || high-low <= share*(high+low) && finite(high) != nil
}

// Imprecise lists the gated cells whose intervals are wider than the run asked for.
func (r *Result) Imprecise() []evidence.Cell {
	return r.Where(func(c evidence.Cell) bool {
		return r.Policy.Rule.Precision > 0 && c.Ceiling > 0 && c.Low != nil && c.Mark != evidence.OutOfTime &&
			(c.High == nil || !precise(*c.Low, *c.High, r.Policy.Rule.Precision))
	})
}

// boundsTooWide reports whether a cell's bounds are too wide to settle an expected gain, or for the requested precision.
func boundsTooWide(p *evidence.Policy, o Observations, status evidence.Status, b Bounds) bool {
	for _, e := range p.Gates.Expected {
		if e.Workload == o.workload.Name && e.Metric == o.metric && b.Low <= e.Ceiling && e.Ceiling < b.High {
			return true
		}
	}
	return status != evidence.Descriptive && finite(b.Low) != nil && !precise(b.Low, b.High, p.Rule.Precision)
}
