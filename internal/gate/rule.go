package gate

import (
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/workload"
)

const (
	// Alpha is the error rate of the sequential rule.
	Alpha = 0.05
	// MinPairs is the fewest pairs for a gated verdict. A policy or a workload can ask for more.
	MinPairs = 15
)

// A Rule turns samples into cells. All that differs between rules is here.
type Rule struct {
	// Bound gives the bounds that decide a cell. It is nil for a rule that has one side.
	Bound func(*evidence.Policy, Observations) Bounds
	// Centre gives the point estimate of a cell's ratio, and an optional mark.
	Centre func(*evidence.Policy, Observations) (float64, evidence.Mark)
	// ForgivesRareStrays treats a side as allocating nothing if its mean sample has only the runtime's allocations.
	ForgivesRareStrays bool
	// AllowsLeakSteps lets a leak that both sides have differ by a resize of the map or slice that holds it.
	AllowsLeakSteps bool
	// FindsFixedLeaks gives a ratio to a leak that the reference has, and tells bounded caches from leaks.
	FindsFixedLeaks bool
	// ComparesScreenings judges the candidate's screening samples against the reference's, and not alone.
	ComparesScreenings bool
	// hasInterval is set if the bounds are a confidence interval, which cells show.
	hasInterval bool
}

var rules = map[evidence.RuleKind]Rule{
	evidence.Sequential: {
		Bound: meanBounds, Centre: typicalRatio, ForgivesRareStrays: true, AllowsLeakSteps: true, FindsFixedLeaks: true,
		hasInterval: true,
	},
	evidence.Fixed:    {Bound: guardedBounds, Centre: ratioOfMedians, AllowsLeakSteps: true, FindsFixedLeaks: true},
	evidence.Absolute: {},
}

// RuleOf is the current version of the rule that a policy names.
func RuleOf(p *evidence.Policy) Rule { return rules[p.Rule.Kind] }

// Observations are one cell's totals, in the order of their pairs. Ratios are taken of
// totals, as both sides ran the same units: dividing first would blur an exact 1.10.
type Observations struct {
	workload *workload.Workload
	metric   metric.Metric
	pairs    side.Pair[[]float64]
	// layouts sums the pairs that ran on the same two layouts. Pairs on one layout are correlated,
	// so only these sums count as independent observations.
	layouts side.Pair[[]float64]
	// unseen is the mean of evidence.Sample.Unseen for the candidate.
	unseen float64
	// shortNoise is set for long pairs only. It is the standard deviation of the short pairs' log ratios, or 0.
	shortNoise float64
}

// observationsOf begins the observations of a workload's first pairs. The caller adds their amounts.
func observationsOf(series *evidence.Series, m metric.Metric, pairs int) Observations {
	o := Observations{workload: &series.Workload, metric: m}
	for _, s := range series.Samples.Candidate[:pairs] {
		o.unseen += s.Unseen / float64(pairs)
	}
	return o
}

// Bounds decide a cell: it fails if Low is over its ceiling, and passes if High is within it.
type Bounds struct {
	Low, High float64
	// StrictHigh is an upper bound at the error rate of Low.
	StrictHigh float64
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

// RatioCells counts the ratio cells, for the Bonferroni correction. It is at least 1.
func RatioCells(workloads []workload.Workload) int {
	count := 0
	for _, w := range workloads {
		count += len(w.Ratios())
	}
	return max(count, 1)
}

// Ratios lists the ratio of each pair.
func (o Observations) Ratios() []float64 { return ratiosOf(o.pairs) }
