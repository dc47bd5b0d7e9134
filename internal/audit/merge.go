package audit

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

// Merge joins all the shards of a run into one result. Each was already judged
// with the error rate of the whole set, so its cells stand as they are.
func Merge(shards []*gate.Result) (*gate.Result, error) {
	if err := checkShards(shards); err != nil {
		return nil, err
	}
	merged := &gate.Result{Policy: shards[0].Policy, Rule: shards[0].Rule}
	merged.Policy.Shard, merged.Policy.Workloads, merged.Policy.Skipped, merged.Policy.Overruns = nil, nil, nil, nil
	merged.Policy.Reach = nil
	for _, shard := range slices.SortedFunc(slices.Values(shards), func(a, b *gate.Result) int {
		return cmp.Compare(a.Policy.Shard.Index, b.Policy.Shard.Index)
	}) {
		merged.Series = append(merged.Series, shard.Series...)
		merged.Causes = append(merged.Causes, shard.Causes...)
		merged.Failures = append(merged.Failures, shard.Failures...)
		merged.Hosts = append(merged.Hosts, shard.Hosts...)
		merged.Remarks = append(merged.Remarks, shard.Remarks...)
		merged.Policy.Skipped = append(merged.Policy.Skipped, shard.Policy.Skipped...)
		merged.Policy.Overruns = append(merged.Policy.Overruns, shard.Policy.Overruns...)
		merged.Policy.Reach = merged.Policy.Reach.Plus(shard.Policy.Reach)
		merged.Incomplete = merged.Incomplete || shard.Incomplete
	}
	slices.SortStableFunc(merged.Series, func(a, b *evidence.Series) int {
		return workload.InReportOrder(a.Workload, b.Workload)
	})
	var names []string
	for _, series := range merged.Series {
		merged.Policy.Workloads, names = append(merged.Policy.Workloads, series.Workload), append(names, series.Name)
	}
	for _, skip := range merged.Policy.Skipped {
		names = append(names, skip.Workload)
	}
	for _, overrun := range merged.Policy.Overruns {
		names = append(names, overrun.Workload)
	}
	if reach := merged.Policy.Reach; reach != nil {
		names = append(names, reach.LeftOut...)
	}
	for _, failure := range merged.Failures {
		if !slices.Contains(names, failure.Workload) {
			names = append(names, failure.Workload)
		}
	}
	if workload.SelectionDigest(names) != shards[0].Policy.Shard.Selection {
		return nil, errors.New("the shards' workloads do not add up to the selection that was split")
	}
	if len(merged.Policy.Skipped) == len(names) {
		return nil, errors.New("every workload of every shard was skipped, as the reference cannot run them; select others")
	}
	merged.Judge()
	return merged, nil
}

func checkShards(shards []*gate.Result) error {
	first, seen := shards[0].Policy, map[int]bool{}
	for i, shard := range shards {
		p := shard.Policy
		if p.Shard == nil {
			return fmt.Errorf("file %d is a whole run, not a shard; report on it alone, or split a run with --shard I/N", i+1)
		}
		if seen[p.Shard.Index] {
			return fmt.Errorf("shard %d/%d is given twice; name each shard's file once", p.Shard.Index, p.Shard.Count)
		}
		seen[p.Shard.Index] = true
		if what := difference(first, p); what != "" {
			return fmt.Errorf("file %d has other %s than the first; run every shard with the same engines and flags", i+1, what)
		}
	}
	for index := 1; index <= first.Shard.Count; index++ {
		if !seen[index] {
			return fmt.Errorf("shard %d/%d is missing; name the files of all shards", index, first.Shard.Count)
		}
	}
	return nil
}

func difference(a, b evidence.Policy) string {
	// Paths and binaries may differ between machines, but the source must be the same.
	type source struct {
		engine, worker, goVersion, hostRevision string
		build                                   evidence.BuildSettings
	}
	content := func(w *evidence.Worker) source {
		if w == nil {
			return source{}
		}
		return source{w.Engine.Digest, w.SourceDigest, w.GoVersion, w.HostModule.Revision, w.Build.Portable()}
	}
	switch {
	case side.Map(a.Workers, content) != side.Map(b.Workers, content):
		return "engines, workers, Go versions or build settings"
	case a.Shard.Count != b.Shard.Count || a.Shard.Selection != b.Shard.Selection:
		return "workloads or another number of shards"
	case a.Rule != b.Rule || !slices.Equal(a.TestArgs, b.TestArgs) || a.Host.Procs != b.Host.Procs || !reflect.DeepEqual(a.Gates, b.Gates):
		return "rules"
	}
	return ""
}
