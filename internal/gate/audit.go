package gate

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
)

// Audit judges a file's samples again, and refuses it where its own conclusions differ.
func Audit(run *evidence.Run) (*Result, error) {
	if err := checkPolicy(run.Policy); err != nil {
		return nil, &evidence.Fault{Line: 1, Err: err}
	}
	if err := replay(run); err != nil {
		return nil, err
	}
	result := Judge(run)
	if run.Completion == nil {
		result.Incomplete = true
		result.judge()
		return result, nil
	}
	for i, summary := range result.summaries {
		if !agree(summary, run.Summaries[i]) {
			return nil, &evidence.Fault{Line: run.SummaryLines[i], Err: fmt.Errorf("the summary of %s is not what its samples give", summary.Workload)}
		}
	}
	completion := result.completion(run)
	completion.RecordsSHA256 = run.Completion.RecordsSHA256
	if !cmp.Equal(completion, *run.Completion) {
		return nil, &evidence.Fault{Line: run.Line, Err: fmt.Errorf("the completion's outcomes are not what the samples give (%s)", result.Verdict)}
	}
	return result, nil
}

// agree allows for processors that round a mean's last bit differently.
func agree(a, b evidence.Summary) bool {
	return reflect.DeepEqual(a, b) || cmp.Equal(a, b, cmpopts.EquateApprox(1e-9, 1e-12))
}

// replay checks that no workload was sampled on after the rule had stopped it.
func replay(run *evidence.Run) error {
	if run.Policy.Rule.Kind != evidence.Sequential {
		return nil
	}
	for _, series := range run.Series {
		for pairs := run.Policy.Rule.Pairs; pairs < series.Pairs(); pairs++ {
			if Decided(&run.Policy, series, pairs) {
				return &evidence.Fault{Line: series.PairLines[pairs], Err: fmt.Errorf("%s was decided after %d pairs, yet has more", series.Name, pairs)}
			}
		}
	}
	return nil
}

func checkPolicy(p evidence.Policy) error {
	switch p.Rule.Kind {
	case evidence.Sequential:
		if p.Rule.Pairs < LeastPairs || p.Rule.Alpha != Alpha || p.Rule.Cells < RatioCells(len(p.Workloads)) {
			return errors.New("the stopping rule is not one that embedbench uses")
		}
	case evidence.Fixed:
		if AnyOn(p.Gates) && (!p.Workers.Candidate.Verified || !p.Workers.Reference.Verified) {
			return errors.New("a gate is on, but the workers' provenance was not verified; qualify them again with it")
		}
		return CheckQualification(p.Gates, p.Rule.Pairs, workloadsOf(p))
	case evidence.Absolute:
	}
	return nil
}

// RatioCells is the number of cells that share the chance of a false alarm.
func RatioCells(workloads int) int { return max(workloads, 1) * len(catalog.GCAutomatic.Metrics()) }

func workloadsOf(p evidence.Policy) []catalog.Workload {
	list := make([]catalog.Workload, len(p.Workloads))
	for i, w := range p.Workloads {
		list[i] = w.Workload
	}
	return list
}

// CheckQualification refuses a gated qualification that leaves something out.
func CheckQualification(g evidence.Gates, runs int, workloads []catalog.Workload) error {
	const smoke = "; for a smoke run, set all six --max-* flags to 0"
	if !AnyOn(g) {
		return nil
	}
	if runs < LeastPairs {
		return fmt.Errorf("a gate is on, so --runs must be at least %d, not %d%s", LeastPairs, runs, smoke)
	}
	if len(g.Metrics) > 0 {
		return errors.New("a qualification judges every metric")
	}
	for _, required := range catalog.InSuite(catalog.Core) {
		if !slices.ContainsFunc(workloads, func(w catalog.Workload) bool { return w.Name == required.Name && w.Base == required.Base }) {
			return fmt.Errorf("a gate is on, so the whole core suite must run, and %s is left out; drop --filter or use --suite core%s", required.Name, smoke)
		}
	}
	return nil
}

// Rejudge applies other gates to the same samples. Their overrides begin with the run's own.
func (r *Result) Rejudge(g evidence.Gates) error {
	switch {
	case r.Policy.Rule.Kind == evidence.Absolute:
		return errors.New("this is one engine's evidence, which has no ratios; drop the ceiling flags")
	case r.Policy.Rule.Kind == evidence.Sequential && g.MaxCV > 0:
		return errors.New("--max-cv applies only to the evidence of qualify; drop it")
	}
	for _, m := range catalog.RatioMetrics {
		if g.Ceilings[m] != r.Policy.Gates.Ceilings[m] && !Selects(g, m) {
			return fmt.Errorf("the run's --metrics left %s out; compare again with it", m)
		}
	}
	added := g
	added.Overrides = g.Overrides[len(r.Policy.Gates.Overrides):]
	r.Policy.Gates, r.Rejudged = g, true
	if err := errors.Join(checkPolicy(r.Policy), CheckGates(added, workloadsOf(r.Policy))); err != nil {
		return err
	}
	r.judge()
	return nil
}
