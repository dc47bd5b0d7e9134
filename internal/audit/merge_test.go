package audit_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/audit"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
	"github.com/embedbench/embedbench/internal/workload"
)

// slower has a candidate that is clearly over the ceiling in all but one pair.
func slower(workloads []workload.Workload) *synthetic.Run {
	run := synthetic.New(evidence.Sequential, workloads...)
	run.Edit = func(s *evidence.Sample) {
		if s.Side == side.Candidate && s.Round > 1 {
			s.WallNS = 1_255_000
		}
	}
	return run
}

func shardsOf(t *testing.T, all []workload.Workload, count int, change func(*evidence.Policy)) (shards []*gate.Result) {
	for index := 1; index <= count; index++ {
		shard := &workload.Shard{Index: index, Count: count}
		hand, err := shard.Take(all)
		if err != nil || len(hand) < len(all)/count || len(hand) > len(all)/count+1 {
			t.Fatalf("shard %d has %d workloads, error %v", index, len(hand), err)
		}
		run := slower(hand)
		run.Policy.Shard, run.Policy.Rule.Cells = shard, gate.RatioCells(all)
		if index == count {
			change(&run.Policy)
		}
		shards = append(shards, run.Judge(t))
	}
	return shards
}

func TestMergedShardsAreOneRun(t *testing.T) {
	// With 300 more scripts, 15 pairs are too few to fail a cell, though enough within one shard.
	for scripts, want := range map[int]evidence.Status{0: evidence.Regression, 300: evidence.Inconclusive} {
		all := append(catalog.InSuite(catalog.Core), synthetic.Scripts(scripts)...)
		merged, err := audit.Merge(shardsOf(t, all, 4, func(*evidence.Policy) {}))
		if err != nil {
			t.Fatal(err)
		}
		whole := slower(all).Judge(t)
		if merged.Verdict != want || !reflect.DeepEqual(merged.Cells, whole.Cells) {
			t.Errorf("%d scripts: %s with %d cells; one run has %d", scripts, merged.Verdict, len(merged.Cells), len(whole.Cells))
		}
	}
}

func TestMergeRefusals(t *testing.T) {
	all := catalog.InSuite(catalog.Core)
	refused := func(shards []*gate.Result, want string) {
		if _, err := audit.Merge(shards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	sound := shardsOf(t, all, 3, func(*evidence.Policy) {})
	refused(sound[1:], "shard 1/3 is missing")
	refused(append(sound, sound[1]), "shard 2/3 is given twice")
	for want, change := range map[string]func(*evidence.Policy){
		"other engines":   func(p *evidence.Policy) { p.Workers.Reference.Engine.Digest = "other" },
		"other rules":     func(p *evidence.Policy) { p.Gates.Ceilings[metric.CPU] = 2 },
		"other workloads": func(p *evidence.Policy) { p.Shard.Selection = "other" },
		"not a shard":     func(p *evidence.Policy) { p.Shard = nil },
		"do not add up":   func(p *evidence.Policy) { p.Workloads = p.Workloads[1:] },
	} {
		refused(shardsOf(t, all, 3, change), want)
	}
}
