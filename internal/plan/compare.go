package plan

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/suggest"
)

// explainedCells is how many of the worst failing ratio cells compare profiles.
const explainedCells = 3

// A Comparison is the plan of `compare`.
type Comparison struct {
	// Engines has "" for the frozen reference, or for a host module's own engine.
	Engines   side.Pair[string]
	Selection catalog.Selection
	Gates     evidence.Gates
	// Shard is nil for a run that is not split.
	Shard  *evidence.Shard
	Output Output

	// Pairs is the least number for each workload, or 0 to leave that to the sampler.
	Pairs int
	// MaxTime bounds sampling, or is 0 for the default. LeakTime bounds one leak sample.
	MaxTime, LeakTime  time.Duration
	IgnoreScriptOutput bool
	// Benchtime is the length of long samples, or zero for each workload's own.
	Benchtime evidence.Benchtime
	// Precision is that of an evidence.Rule.
	Precision float64
	// Affected leaves out the workloads that reach no changed function.
	Affected bool
	// Causes has failing cells profiled.
	Causes bool
	// ExtraWork is the share of extra units that the candidate runs, by workload.
	ExtraWork map[string]float64
}

// A checkedComparison has its workloads listed, and its flags checked against them.
type checkedComparison struct {
	Comparison
	workloads []evidence.Workload
	// cells counts the ratio cells of every shard.
	cells int
	// idle names the cells outside the run that the settings file has a ceiling or a claim for.
	idle     []string
	baseline config.Baseline
	// findsReach has the run find what differs between the engines, and which workloads run that.
	findsReach bool
	// focus lengthens the long samples of some workloads. A run that finds its reach works that out instead.
	focus map[string]time.Duration
	// shortPairs, if more than Pairs, is the least number of short pairs, whatever the recipes say.
	shortPairs int
	// forProfiles is set if the run only prepares profiles. It then runs no tests, and lets a slow candidate finish.
	forProfiles bool
}

// checked lists the selection. With process, it adds the workload that weighs a whole process, if that would be judged.
func (w *Workspace) checked(c Comparison, process bool) (checked checkedComparison, err error) {
	workloads, err := c.Selection.Workloads()
	if err != nil {
		return checked, err
	}
	if process && slices.ContainsFunc(evidence.Process.Gated(), func(m metric.Metric) bool { return gate.Selects(c.Gates, m) }) {
		workloads = c.Selection.WithProcess(workloads)
	}
	var idle []string
	if c.Gates, idle, err = w.fitted(c, workloads); err != nil {
		return checked, err
	}
	checked = checkedComparison{Comparison: c, workloads: workloads, cells: gate.RatioCells(workloads), idle: idle}
	if c.Selection.Only != "" {
		checked.focus = map[string]time.Duration{workloads[0].Name: catalog.FullLength}
	}
	for name := range c.ExtraWork {
		if err := suggest.Check("selected workload", name, evidence.Names(workloads)); err != nil {
			return checked, fmt.Errorf("--extra-work: %w", err)
		}
	}
	if err := gate.CheckGates(c.Gates, workloads); err != nil {
		return checked, err
	}
	if c.Shard != nil {
		if checked.workloads, err = c.Shard.Take(workloads); err != nil {
			return checked, err
		}
	}
	return checked, nil
}

// Compare builds both workers, samples until the cells are decided, and gates them.
func (w *Workspace) Compare(ctx context.Context, c Comparison) (*gate.Result, error) {
	if err := c.Output.check(); err != nil {
		return nil, err
	}
	var checked checkedComparison
	both, err := w.buildAndSelect(ctx, c.Engines, &c.Selection, func() (err error) {
		checked, err = w.checked(c, true)
		return err
	})
	if err != nil {
		return nil, err
	}
	checked.findsReach = true
	if checked.baseline, err = w.baselineOf(ctx, both); err != nil {
		return nil, err
	}
	return w.compare(ctx, checked, both)
}

// compare samples and judges two sides that are built. bisect and calibrate use it too.
func (w *Workspace) compare(ctx context.Context, c checkedComparison, both side.Pair[*builtSide]) (*gate.Result, error) {
	policy, runnable, err := w.startPolicy(subjectsOf(both), c.workloads)
	if err != nil {
		return nil, err
	} else if len(runnable) == 0 && c.Shard == nil {
		return nil, nothingRunnable(policy)
	}
	if !c.forProfiles {
		if policy.Tests, err = w.testHosts(ctx, both); err != nil {
			return nil, err
		}
	}
	if c.findsReach {
		if policy.Reach, runnable, c.focus, err = w.findReach(ctx, both, runnable, c.Affected); err != nil {
			return nil, err
		}
	}
	// Memory counts depend on neither the layout nor the scheduler.
	timed := slices.ContainsFunc(metric.Ratios(), func(m metric.Metric) bool { return m.IsTime() && gate.Selects(c.Gates, m) })
	policy.Shard = c.Shard
	policy.Config, policy.Gates = w.Config.Against(c.baseline, c.Gates)
	if policy.Config != nil {
		policy.Config.Idle = c.idle
	}
	policy.Rule = evidence.Rule{
		Kind: evidence.Sequential, Version: evidence.RuleVersion, Pairs: max(c.Pairs, c.shortPairs, gate.MinPairs),
		Alpha: gate.Alpha, Cells: c.cells, Benchtime: c.Benchtime,
		MaxTime: c.MaxTime, Precision: c.Precision, IgnoreScriptOutput: c.IgnoreScriptOutput, FreshLayouts: timed,
	}
	sized, err := w.sampler.Size(ctx, runnable, collect.Sizing{
		Timed: timed, Pairs: c.Pairs, Benchtime: c.Benchtime, Focus: c.focus,
		CheckScripts: !c.IgnoreScriptOutput, CutShort: !c.forProfiles,
	})
	if err != nil {
		return nil, err
	}
	policy.Workloads, policy.Overruns, policy.Skipped = sized.Workloads, sized.Overruns, append(policy.Skipped, sized.Skipped...)
	if len(sized.Skipped) > 0 && len(sized.Skipped) == len(runnable) && c.Shard == nil {
		return nil, nothingRunnable(policy)
	}
	for i := range policy.Workloads {
		s := &policy.Workloads[i]
		s.ExtraUnits = int(math.Ceil(c.ExtraWork[s.Name] * float64(s.Units)))
		if c.shortPairs > 0 && !s.IsLong() {
			s.Pairs = 0
		}
		if s.Kind == evidence.Benchmark && !collect.FitsLeakCount(*s, c.LeakTime) {
			s.Metrics = s.Ratios()
		}
	}

	var link collect.Linker
	if timed {
		link = w.linker(both, policy.Workloads)
	}
	r := recording{policy: policy, output: c.Output, failures: sized.Failures}
	r.sample = func(ctx context.Context, recorder *collect.Recorder) error {
		return w.sampler.Sequential(ctx, recorder, link, c.LeakTime)
	}
	if c.Causes {
		r.causes = causeSearch{leaks: true, ratioCells: explainedCells, link: link}
	}
	return w.record(ctx, r)
}

// compareAll is compare for a plan that needs every workload.
func (w *Workspace) compareAll(ctx context.Context, c checkedComparison, both side.Pair[*builtSide]) (*gate.Result, error) {
	result, err := w.compare(ctx, c, both)
	if err != nil {
		return nil, err
	}
	return result, firstFailure(result.Failures)
}
