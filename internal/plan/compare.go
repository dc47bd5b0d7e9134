package plan

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/suggest"
	"github.com/embedbench/embedbench/internal/worker"
)

const (
	// cachedRounds keeps one long run from pushing everything else out of the cache.
	cachedRounds   = 30
	explainedCells = 3
)

// A Comparison is the plan of `compare`.
type Comparison struct {
	// Engines has "" for the frozen reference.
	Engines   side.Pair[string]
	Selection catalog.Selection
	Gates     evidence.Gates
	Shard     *evidence.Shard
	Output    evidence.Output

	MaxTime, LeakTime  time.Duration
	IgnoreScriptOutput bool
	// ExtraWork is the share of extra units that the candidate runs, by workload.
	ExtraWork map[string]float64
}

// A trial is a comparison with its workloads listed.
type trial struct {
	Comparison
	workloads []catalog.Workload
	// cells counts those of every shard.
	cells     int
	explained int
}

func (c Comparison) trial() (trial, error) {
	workloads, err := c.Selection.Workloads()
	if err != nil {
		return trial{}, err
	}
	t := trial{Comparison: c, workloads: workloads, cells: gate.RatioCells(len(workloads))}
	for name := range c.ExtraWork {
		if err := suggest.Check("selected workload", name, catalog.Names(workloads)); err != nil {
			return t, fmt.Errorf("--extra-work: %w", err)
		}
	}
	if err := gate.CheckGates(c.Gates, workloads); err != nil {
		return t, err
	}
	if c.Shard != nil {
		if t.workloads, err = c.Shard.Take(workloads); err != nil {
			return t, err
		}
	}
	return t, c.Output.Check()
}

// Compare builds both workers, samples until the cells are decided, and gates them.
func (w *Workspace) Compare(ctx context.Context, c Comparison) (*gate.Result, error) {
	t, err := c.trial()
	if err != nil {
		return nil, err
	}
	both, err := w.contenders(ctx, c.Engines)
	if err != nil {
		return nil, err
	}
	t.explained = explainedCells
	return w.try(ctx, t, both)
}

func (w *Workspace) try(ctx context.Context, t trial, both side.Pair[*contender]) (*gate.Result, error) {
	policy, runnable, err := w.enter(subjectsOf(both), t.workloads)
	if err != nil {
		return nil, err
	} else if len(runnable) == 0 && t.Shard == nil {
		return nil, nothingRunnable(policy)
	}
	policy.Gates, policy.Shard = t.Gates, t.Shard
	policy.Rule = evidence.Rule{
		Kind: evidence.Sequential, Pairs: gate.LeastPairs, Alpha: gate.Alpha, Cells: t.cells,
		MaxTime: t.MaxTime, IgnoreScriptOutput: t.IgnoreScriptOutput,
	}
	// Memory counts depend on neither the layout nor the scheduler.
	sampleTime := collect.CountingTime
	if gate.Selects(t.Gates, catalog.CPU) || gate.Selects(t.Gates, catalog.Wall) {
		sampleTime, policy.Rule = collect.SampleTime, collect.WithRetakes(policy.Rule)
		policy.Rule.FreshLayouts = true
	}
	sized, err := w.sampler.Size(ctx, runnable, sampleTime, !t.IgnoreScriptOutput)
	if err != nil {
		return nil, err
	}
	for _, s := range sized {
		s.ExtraUnits = int(math.Ceil(t.ExtraWork[s.Name] * float64(s.Units)))
		policy.Workloads = append(policy.Workloads, s.Workload)
	}

	link := func(ctx context.Context, of side.Side, round int, layout int64) (worker.Binary, error) {
		if round > cachedRounds {
			return both.Of(of).Link(ctx, layout, nil)
		}
		return both.Of(of).Link(ctx, layout, w.cache)
	}
	return w.record(ctx, recording{
		policy: policy, output: t.Output, leakTime: t.LeakTime, explained: t.explained,
		sample: func(ctx context.Context, out *evidence.Writer) error { return w.sampler.Sequential(ctx, out, link) },
	})
}
