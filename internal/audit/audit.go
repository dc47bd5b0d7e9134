// Package audit reopens evidence of this release or an earlier one. It checks that the run followed its rule,
// judges the samples again, and merges shards.
package audit

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/workload"
)

// Read checks an evidence file and judges it again. With evidence.ErrIncomplete it also returns what the file holds.
func Read(source io.Reader) (*gate.Result, error) {
	var migration migration
	run, incomplete := evidence.Read(source, migration.decode)
	if run == nil {
		return nil, incomplete
	}
	result, err := Check(run)
	if err != nil {
		return nil, err
	}
	result.Remarks = migration.remarks()
	return result, incomplete
}

// Check judges a run's samples again, and refuses the run if its own conclusions differ.
func Check(run *evidence.Run) (*gate.Result, error) {
	if err := checkPolicy(&run.Policy); err != nil {
		return nil, &evidence.Fault{Line: 1, Err: err}
	}
	rule := ruleOf(&run.Policy)
	if err := checkOrder(rule, run); err != nil {
		return nil, err
	}
	result := rule.Judge(run, !run.Ended())
	if result.Incomplete {
		return result, nil
	}
	for i, summary := range result.Summaries {
		if !nearEqual(reflect.ValueOf(asWritten(&run.Policy, summary)), reflect.ValueOf(run.Summaries[i])) {
			err := fmt.Errorf("the summary of %s is not what its samples give", summary.Workload)
			return nil, &evidence.Fault{Line: run.SummaryLines[i], Err: err}
		}
	}
	if run.Completion == nil {
		return result, nil
	}
	completion := result.Completion(run)
	completion.RecordsSHA256 = run.Completion.RecordsSHA256
	if !reflect.DeepEqual(completion, *run.Completion) {
		err := fmt.Errorf("the completion's outcomes are not what the samples give (%s)", result.Verdict)
		return nil, &evidence.Fault{Line: run.Line, Err: err}
	}
	return result, nil
}

// nearEqual is reflect.DeepEqual for summaries, except that numbers may differ in their
// last bits: processors round sums and products differently.
func nearEqual(a, b reflect.Value) bool {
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
		return nearEqual(a.Elem(), b.Elem())
	case reflect.Struct:
		return all(a.NumField(), func(i int) bool { return nearEqual(a.Field(i), b.Field(i)) })
	case reflect.Slice:
		return a.Len() == b.Len() && all(a.Len(), func(i int) bool { return nearEqual(a.Index(i), b.Index(i)) })
	case reflect.Map:
		keys := a.MapKeys()
		return a.Len() == b.Len() && all(len(keys), func(i int) bool { return nearEqual(a.MapIndex(keys[i]), b.MapIndex(keys[i])) })
	}
	return a.Equal(b)
}

// Rejudge applies other limits to the same samples. asked has only the ceilings and the accept entries that change.
func Rejudge(r *gate.Result, asked evidence.Gates) error {
	own := r.Policy.Gates
	switch err := gate.CheckAccepted(asked.Accepted, r.Policy.Workloads); {
	case len(asked.Accepted) > 0 && r.Policy.Rule.Kind != evidence.Sequential:
		return errors.New("accept entries apply only to the evidence of a comparison; drop --config")
	case err != nil:
		return fmt.Errorf("the settings file: %w", err)
	case r.OneSided():
		return errors.New("this is one engine's evidence, which has no ratios; drop the ceiling flags")
	}
	gates := &r.Policy.Gates
	gates.Ceilings, gates.MaxCV = map[metric.Metric]float64{}, asked.MaxCV
	gates.Overrides, gates.Accepted = slices.Concat(own.Overrides, asked.Overrides), withAccepted(own.Accepted, asked.Accepted)
	maps.Copy(gates.Ceilings, own.Ceilings)
	maps.Copy(gates.Ceilings, asked.Ceilings)
	for _, m := range metric.Ratios() {
		taken := slices.ContainsFunc(r.Policy.Workloads, func(w workload.Workload) bool { return slices.Contains(w.Metrics, m) })
		switch {
		case gates.Ceilings[m] == own.Ceilings[m]:
		case !gate.Selects(own, m):
			return fmt.Errorf("the run's --metrics left %s out; compare again with it", m)
		case !taken && !m.Spec().Qualifies && gates.Ceilings[m] > 0:
			return fmt.Errorf("the run has no %s cell; compare again, or drop --%s", m, m.Spec().Flag)
		}
	}
	asked.Metrics, asked.Leaks = own.Metrics, own.Leaks
	if err := errors.Join(checkPolicy(&r.Policy), gate.CheckGates(asked, r.Policy.Workloads)); err != nil {
		return err
	}
	r.Rejudged = true
	r.Judge()
	return nil
}

// withAccepted merges entries into a run's own, cell by cell. An unchanged lapsed entry stays lapsed.
func withAccepted(own, entries []evidence.Acceptance) []evidence.Acceptance {
	all := slices.Clone(own)
	for _, a := range entries {
		at := slices.IndexFunc(all, func(earlier evidence.Acceptance) bool { return earlier.Cell() == a.Cell() })
		if at < 0 {
			all = append(all, a)
		} else {
			a.Lapsed = all[at].Lapsed && a.Same(all[at])
			all[at] = a
		}
	}
	return all
}

// Open reads the file of one run, or merges those of all its shards. With evidence.ErrIncomplete it also returns what they hold.
func Open(paths ...string) (*gate.Result, error) {
	var results []*gate.Result
	var unfinished error
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%w; name a file that --output wrote", err)
		}
		result, err := Read(file)
		_ = file.Close()
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
		if result == nil {
			return nil, err
		}
		results, unfinished = append(results, result), errors.Join(unfinished, err)
	}
	if len(results) == 1 && results[0].Policy.Shard == nil { // One shard alone must not pass for the whole run.
		return results[0], unfinished
	}
	merged, err := Merge(results)
	return merged, errors.Join(err, unfinished)
}
