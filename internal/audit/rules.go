package audit

import (
	"errors"
	"fmt"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
)

// checkPolicy refuses a policy that embedbench could not have written.
func checkPolicy(p *evidence.Policy) error {
	rule, sequential, fixed := p.Rule, p.Rule.Kind == evidence.Sequential, p.Rule.Kind == evidence.Fixed
	switch {
	case !sequential && !fixed && rule.Kind != evidence.Absolute || rule.Version < 1 || rule.Version > evidence.RuleVersion:
		return fmt.Errorf("unknown rule %q, version %d; use the release that wrote the evidence", rule.Kind, rule.Version)
	case (p.Workers.Reference == nil) != (rule.Kind == evidence.Absolute):
		return errors.New("the provenance does not have the sides that the rule needs")
	case sequential && (rule.Pairs < gate.MinPairs || rule.Alpha != gate.Alpha || rule.Cells < gate.RatioCells(p.Workloads)):
		return errors.New("the stopping rule is not one that embedbench uses")
	case sequential && p.Gates.MaxCV > 0:
		return errors.New("--max-cv applies only to the evidence of qualify; drop it")
	case !fixed:
		return nil
	case rule.Samples != 2*rule.Pairs*len(p.Workloads) || rule.Summaries != len(p.Workloads):
		return errors.New("the expected record counts do not fit the workloads and runs")
	case gate.AnyOn(p.Gates) && (!p.Workers.Candidate.Verified || !p.Workers.Reference.Verified):
		return errors.New("a gate is on, but the workers' provenance was not verified; qualify them again with it")
	}
	return gate.CheckQualification(p.Gates, rule.Pairs, p.Workloads, p.Required)
}

// checkOrder refuses samples that the rule would not have taken. A run of one engine has no pairs to check.
func checkOrder(rule gate.Rule, run *evidence.Run) error {
	if run.Policy.Rule.Kind == evidence.Fixed {
		return checkFixedOrder(run)
	}
	return checkStopping(rule, run)
}

// checkFixedOrder checks that each workload has its exact pairs, all in a row, in the order that the seed gives.
func checkFixedOrder(run *evidence.Run) error {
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

// checkStopping checks that no workload got another layout after the rule had stopped it.
func checkStopping(r gate.Rule, run *evidence.Run) error {
	for _, series := range run.Series {
		samples := series.Samples.Candidate
		for pairs := run.Policy.Rule.Pairs; pairs < series.Taken(); pairs++ {
			if samples[pairs].LayoutNumber() != samples[pairs-1].LayoutNumber() && r.Decided(&run.Policy, series, pairs) {
				err := fmt.Errorf("%s was decided after %d pairs, yet has more", series.Name, pairs)
				return &evidence.Fault{Line: series.PairLines[pairs], Err: err}
			}
		}
	}
	return nil
}
