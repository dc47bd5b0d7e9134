package gate

import (
	"errors"
	"fmt"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
)

const (
	// Alpha is the error rate of the sequential rule.
	Alpha = 0.05
	// MinPairs are taken before any gated verdict. A policy or a workload can ask for more.
	MinPairs = 15
)

// A rule turns samples into cells. All that differs between rules is here.
type rule struct {
	// bound gives what a cell's status is decided by. It is nil for a rule that has one side.
	bound func(*evidence.Policy, observations) bounds
	// centre is the ratio that a cell shows, and perhaps a mark for it.
	centre func(*evidence.Policy, observations) (float64, evidence.Mark)
	// hasInterval is set if the bounds are a confidence interval, which cells show.
	hasInterval bool
	// qualifies is set if a pass can qualify a release.
	qualifies bool

	// checkPolicy refuses a policy that the rule would not have run under.
	checkPolicy func(*evidence.Policy) error
	// checkOrder refuses samples that the rule would not have taken.
	checkOrder func(rule, *evidence.Run) error

	// forgivesRareStrays is set if a side counts as allocating nothing when its mean sample does.
	forgivesRareStrays bool
	// rawWall is set if the wait for a core counts as wall time.
	rawWall bool
	// screensBothSides is set if the first set of leak samples has both sides, and not the candidate alone.
	screensBothSides bool
	// exactSharedLeaks is set if a leak that the reference has too gets no more room than a new one.
	exactSharedLeaks bool
}

var (
	sequentialRule = rule{
		bound: meanBounds, centre: typicalRatio, hasInterval: true, forgivesRareStrays: true,
		checkPolicy: checkSequential, checkOrder: checkStopping,
	}
	fixedRule = rule{
		bound: guardedBounds, centre: ratioOfMedians, qualifies: true,
		checkPolicy: checkFixed, checkOrder: checkFixedOrder,
	}
	absoluteRule = rule{
		checkPolicy: func(*evidence.Policy) error { return nil },
		checkOrder:  func(rule, *evidence.Run) error { return nil },
	}

	rules = map[evidence.RuleKind]rule{
		evidence.Sequential: sequentialRule, evidence.Fixed: fixedRule, evidence.Absolute: absoluteRule,
	}
)

// ruleOf is the rule that a policy names, as it was when the policy was written.
func ruleOf(p *evidence.Policy) rule {
	r := rules[p.Rule.Kind]
	if p.Rule.Version == 1 {
		r.rawWall, r.screensBothSides, r.exactSharedLeaks = true, true, true
		if p.Rule.Kind == evidence.Sequential {
			r.bound, r.centre, r.forgivesRareStrays = medianBounds, medianRatio, false
		}
	}
	return r
}

// checkPolicy refuses a policy that no run of embedbench has.
func checkPolicy(p *evidence.Policy) error {
	r, known := rules[p.Rule.Kind]
	switch {
	case !known || p.Rule.Version < 1 || p.Rule.Version > evidence.RuleVersion:
		return fmt.Errorf("unknown rule %q, version %d; use the release that wrote the evidence", p.Rule.Kind, p.Rule.Version)
	case (p.Workers.Reference == nil) != (r.bound == nil):
		return errors.New("the provenance does not have the sides that the rule needs")
	}
	return r.checkPolicy(p)
}

// observations are one cell's totals, in the order of their pairs. Ratios are taken of
// totals, as both sides ran the same units: dividing first would blur an exact 1.10.
type observations struct {
	workload *evidence.Workload
	metric   metric.Metric
	pairs    side.Pair[[]float64]
	// layouts adds up the pairs that ran the same two links. Only these sums are
	// independent evidence about the source.
	layouts side.Pair[[]float64]
	// shortNoise is set for long pairs. It is the standard deviation of the log ratios of the short ones, if there are any.
	shortNoise float64
}

// bounds decide a cell: it fails if low is over its ceiling, and passes if high is within it.
type bounds struct {
	low, high float64
	// strictHigh is an upper bound at the error rate of low.
	strictHigh float64
	// doubt, if set, is why the cell cannot pass.
	doubt evidence.Mark
}

func ratiosOf(amounts side.Pair[[]float64]) []float64 {
	ratios := make([]float64, len(amounts.Candidate))
	for i := range ratios {
		ratios[i] = stats.Ratio(amounts.Candidate[i], amounts.Reference[i])
	}
	return ratios
}

// RatioCells is the number of cells that share the chance of a false alarm.
func RatioCells(workloads []evidence.Workload) int {
	count := 0
	for _, w := range workloads {
		count += len(w.Ratios())
	}
	return max(count, 1)
}
