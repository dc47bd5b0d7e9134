package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/stats"
)

// This file is the rule of qualify: a fixed number of samples, the ratio of the two
// medians, and a guard on each side's noise. docs/qualify.md explains it.

// DefaultMaxCV is the noise guard's default, and the loosest under which a run qualifies.
const DefaultMaxCV = 0.05

func ratioOfMedians(_ *evidence.Policy, o observations) (float64, evidence.Mark) {
	return stats.Ratio(stats.Median(o.pairs.Candidate), stats.Median(o.pairs.Reference)), ""
}

func guardedBounds(p *evidence.Policy, o observations) bounds {
	ratio, _ := ratioOfMedians(p, o)
	b := bounds{low: ratio, high: ratio}
	candidate, reference := stats.Describe(o.pairs.Candidate, 1), stats.Describe(o.pairs.Reference, 1)
	if p.Gates.MaxCV > 0 && o.metric.IsTime() && o.workload.Kind.Repeats() && max(candidate.CV, reference.CV) > p.Gates.MaxCV {
		// Such a cell cannot pass, and fails only if even the candidate's best sample does.
		b.doubt, b.low = evidence.Noisy, stats.Ratio(candidate.Min, reference.Median)
	}
	return b
}

func checkFixed(p *evidence.Policy) error {
	switch {
	case p.Rule.Samples != 2*p.Rule.Pairs*len(p.Workloads) || p.Rule.Summaries != len(p.Workloads):
		return errors.New("the expected record counts do not fit the workloads and runs")
	case AnyOn(p.Gates) && (!p.Workers.Candidate.Verified || !p.Workers.Reference.Verified):
		return errors.New("a gate is on, but the workers' provenance was not verified; qualify them again with it")
	}
	return CheckQualification(p.Gates, p.Rule.Pairs, p.Workloads, p.Required)
}

// CheckQualification refuses a gated qualification that leaves out runs, metrics or a required workload.
func CheckQualification(g evidence.Gates, runs int, workloads []evidence.Workload, required []string) error {
	const smoke = "; for a smoke run, set all six --max-* flags to 0"
	switch {
	case !AnyOn(g):
		return nil
	case runs < MinPairs:
		return fmt.Errorf("a gate is on, so --runs must be at least %d, not %d%s", MinPairs, runs, smoke)
	case len(g.Metrics) > 0 || len(required) == 0:
		return errors.New("a qualification judges every metric of the whole core suite")
	}
	for _, name := range required {
		if !slices.ContainsFunc(workloads, func(w evidence.Workload) bool { return w.Name == name && w.Base == name }) {
			return fmt.Errorf("a gate is on, so the whole core suite must run, and %s is left out; "+
				"drop --filter or use --suite core%s", name, smoke)
		}
	}
	return nil
}

// checkFixedOrder checks that each workload has its exact pairs, all in a row, in the order that the seed gives.
func checkFixedOrder(_ rule, run *evidence.Run) error {
	pairs, last, whole := run.Policy.Rule.Pairs, 0, true
	for _, series := range run.Policy.Seed.Shuffled(0, run.Series) {
		lines := series.PairLines
		switch {
		case len(lines) > pairs:
			return &evidence.Fault{Line: lines[max(pairs, 0)], Err: fmt.Errorf("%s has more than %d pairs", series.Name, pairs)}
		case len(lines) > 0 && (lines[0] < last || !whole):
			return &evidence.Fault{Line: lines[0], Err: fmt.Errorf("%s is out of the order that the seed gives", series.Name)}
		case len(lines) > 0:
			last = lines[len(lines)-1]
		}
		whole = len(lines) == pairs
	}
	return nil
}

// Looseness says how a qualification's rules are looser than the defaults, or is empty if they are not.
func (r *Result) Looseness() string {
	p := &r.Policy
	if p.Gates.MaxCV == 0 || p.Gates.MaxCV > DefaultMaxCV {
		return fmt.Sprintf("the noise guard is off or above %g", DefaultMaxCV)
	}
	for _, c := range r.Cells {
		if !c.Metric.IsLeak() && (c.Ceiling == 0 || c.Ceiling > DefaultCeiling) {
			return fmt.Sprintf("the ceiling of %s:%s is off or above %.2f", c.Workload, c.Metric, DefaultCeiling)
		}
	}
	if p.Scale < 1 {
		return fmt.Sprintf("at scale %g, process start-up pulls cpu ratios towards 1", p.Scale)
	}
	return ""
}

// IsQualification reports whether the run was made by qualify.
func (r *Result) IsQualification() bool { return ruleOf(&r.Policy).qualifies }

// Qualified reports whether the result is a passed qualification, under rules at least as strict as the defaults.
func (r *Result) Qualified() bool {
	return r.IsQualification() && r.Verdict == evidence.Pass && r.Looseness() == ""
}
