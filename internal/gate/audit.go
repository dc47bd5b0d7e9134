package gate

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
)

// Audit judges a file's samples again, and refuses it where its own conclusions differ.
func Audit(run *evidence.Run) (*Result, error) {
	if err := checkPolicy(&run.Policy); err != nil {
		return nil, &evidence.Fault{Line: 1, Err: err}
	}
	rule := ruleOf(&run.Policy)
	if err := rule.checkOrder(rule, run); err != nil {
		return nil, err
	}
	result := resultOf(run)
	result.Incomplete = !run.Ended()
	result.judge()
	if result.Incomplete {
		return result, nil
	}
	for i, summary := range result.summaries {
		if !agree(reflect.ValueOf(summary), reflect.ValueOf(run.Summaries[i])) {
			err := fmt.Errorf("the summary of %s is not what its samples give", summary.Workload)
			return nil, &evidence.Fault{Line: run.SummaryLines[i], Err: err}
		}
	}
	if run.Completion == nil {
		return result, nil
	}
	completion := result.completion(run)
	completion.RecordsSHA256 = run.Completion.RecordsSHA256
	if !reflect.DeepEqual(completion, *run.Completion) {
		err := fmt.Errorf("the completion's outcomes are not what the samples give (%s)", result.Verdict)
		return nil, &evidence.Fault{Line: run.Line, Err: err}
	}
	return result, nil
}

// agree is reflect.DeepEqual for summaries, except that numbers may differ in their
// last bits: processors round sums and products differently.
func agree(a, b reflect.Value) bool {
	all := func(count int, same func(int) bool) bool {
		for i := range count {
			if !same(i) {
				return false
			}
		}
		return true
	}
	if !a.IsValid() || !b.IsValid() {
		return a.IsValid() == b.IsValid()
	}
	switch a.Kind() {
	case reflect.Float64:
		return math.Abs(a.Float()-b.Float()) <= max(1e-12, 1e-9*math.Abs(a.Float()))
	case reflect.Pointer:
		return agree(a.Elem(), b.Elem())
	case reflect.Struct:
		return all(a.NumField(), func(i int) bool { return agree(a.Field(i), b.Field(i)) })
	case reflect.Slice:
		return a.Len() == b.Len() && all(a.Len(), func(i int) bool { return agree(a.Index(i), b.Index(i)) })
	case reflect.Map:
		keys := a.MapKeys()
		return a.Len() == b.Len() && all(len(keys), func(i int) bool { return agree(a.MapIndex(keys[i]), b.MapIndex(keys[i])) })
	}
	return a.Equal(b)
}

// Rejudge applies other gates to the same samples. Their overrides begin with the run's own.
func (r *Result) Rejudge(g evidence.Gates) error {
	if r.OneSided() {
		return errors.New("this is one engine's evidence, which has no ratios; drop the ceiling flags")
	}
	for _, m := range metric.Ratios() {
		taken := slices.ContainsFunc(r.Policy.Workloads, func(w evidence.Workload) bool { return slices.Contains(w.Metrics, m) })
		switch {
		case g.Ceilings[m] == r.Policy.Gates.Ceilings[m]:
		case !Selects(g, m):
			return fmt.Errorf("the run's --metrics left %s out; compare again with it", m)
		case !taken && !m.Spec().Qualifies && g.Ceilings[m] > 0:
			return fmt.Errorf("the run has no %s cell; compare again, or drop --%s", m, m.Spec().Flag)
		}
	}
	added := g
	added.Expected = nil
	added.Overrides = g.Overrides[len(r.Policy.Gates.Overrides):]
	r.Policy.Gates, r.Rejudged = g, true
	if err := errors.Join(checkPolicy(&r.Policy), CheckGates(added, r.Policy.Workloads)); err != nil {
		return err
	}
	r.judge()
	return nil
}

// Under judges the same samples by other gates, which must select the same metrics.
func (r *Result) Under(g evidence.Gates) *Result {
	other := *r
	other.Policy.Gates = g
	other.judge()
	return &other
}
