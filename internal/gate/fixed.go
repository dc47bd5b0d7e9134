package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/workload"
)

// This file is the rule of qualify: a fixed number of samples, the ratio of the two
// medians, and a guard on each side's noise. docs/qualify.md explains it.

// DefaultMaxCV is the noise guard's default, and the loosest under which a run qualifies.
const DefaultMaxCV = 0.05

func ratioOfMedians(_ *evidence.Policy, o Observations) (float64, evidence.Mark) {
	return stats.Ratio(stats.Median(o.pairs.Candidate), stats.Median(o.pairs.Reference)), ""
}

func guardedBounds(p *evidence.Policy, o Observations) Bounds {
	ratio, _ := ratioOfMedians(p, o)
	b := Bounds{Low: ratio, High: ratio}
	candidate, reference := stats.Describe(o.pairs.Candidate, 1), stats.Describe(o.pairs.Reference, 1)
	if p.Gates.MaxCV > 0 && o.metric.IsTime() && o.workload.Kind.Spec().Repeats && max(candidate.CV, reference.CV) > p.Gates.MaxCV {
		// A noisy cell cannot pass. It fails only if even the candidate's best sample is over the ceiling.
		b.doubt, b.Low = evidence.Noisy, stats.Ratio(candidate.Min, reference.Median)
	}
	return b
}

// CheckQualification refuses a gated qualification that leaves out runs, metrics or a required workload.
func CheckQualification(g evidence.Gates, runs int, workloads []workload.Workload, required []string) error {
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
		if !slices.ContainsFunc(workloads, func(w workload.Workload) bool { return w.Name == name && w.Base == name }) {
			return fmt.Errorf("a gate is on, so the whole core suite must run, and %s is left out; "+
				"drop --filter or use --suite core%s", name, smoke)
		}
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
			return fmt.Sprintf("the ceiling of %s is off or above %.2f", c.Name(), DefaultCeiling)
		}
	}
	if p.Scale < 1 {
		return fmt.Sprintf("at scale %g, process start-up pulls cpu ratios towards 1", p.Scale)
	}
	return ""
}

// IsQualification reports whether the run was made by qualify.
func (r *Result) IsQualification() bool { return r.Policy.Rule.Kind == evidence.Fixed }

// Qualified reports whether the result is a passed qualification, under rules at least as strict as the defaults.
func (r *Result) Qualified() bool {
	return r.IsQualification() && r.Verdict == evidence.Pass && r.Looseness() == ""
}
