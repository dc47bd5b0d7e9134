// Package experiment compares two programs as a Spec describes, and returns a judged result. Most commands call Lab.Run.
// qualify and measure sample by other rules, and use a Recording directly.
package experiment

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/program"
	"github.com/embedbench/embedbench/internal/progress"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/sizing"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

const (
	// explainedCells is how many of the worst failing ratio cells are profiled.
	explainedCells = 3
	// cachedLayouts is how many layouts of a side are cached, so that one long run cannot evict everything else.
	cachedLayouts = 48
)

// Settings are the choices that hold for a whole command.
type Settings struct {
	// Runner is embedbench's own version.
	Runner string
	// Meter shows progress. It may be nil.
	Meter *progress.Meter
	collect.Options
}

// A Lab holds the temporary folder and the reserved cores of one command.
type Lab struct {
	*program.Workspace
	// Sampler is a template without workers. SamplerFor copies it for each experiment.
	Sampler      collect.Sampler
	runner       string
	releaseCores func()
}

// Open reserves the cores and makes the temporary folder. Close releases both.
func Open(s Settings) (*Lab, error) {
	sampler, release, err := collect.NewSampler(s.Options, s.Meter)
	if err != nil {
		return nil, err
	}
	workspace, err := program.Open(s.Meter, s.Limits)
	if err != nil {
		release()
		return nil, err
	}
	return &Lab{workspace, *sampler, s.Runner, release}, nil
}

// Close removes the folder and frees the cores.
func (l *Lab) Close() {
	l.Workspace.Close()
	l.releaseCores()
}

// Compare is the `compare` command: it builds both sides, and runs one experiment.
func Compare(ctx context.Context, l *Lab, r Request) (*gate.Result, error) {
	r.FindReach, r.Selection.Process = true, r.JudgesProcess()
	programs, spec, err := r.Prepare(ctx, l.Sides(ctx, r.Builder, r.Versions, side.Both[:]...))
	if err == nil {
		spec, err = spec.WithSettings(ctx, r.File, programs)
	}
	if err != nil {
		return nil, err
	}
	return l.Run(ctx, programs, spec)
}

// Run samples two built programs until their cells are decided, and gates them.
func (l *Lab) Run(ctx context.Context, programs side.Pair[program.Program], spec Spec) (*gate.Result, error) {
	r, err := l.Start(program.Subjects(programs), spec)
	if err != nil {
		return nil, err
	}
	policy := &r.Policy
	if policy.Tests, err = programs.Candidate.Check(ctx, programs.Reference); err != nil {
		return nil, err
	}
	if spec.FindReach {
		if policy.Reach, r.Runnable, spec.Focus, err = l.findReach(ctx, programs, r.Runnable, spec.Affected); err != nil {
			return nil, err
		}
	}
	// Memory counts depend on neither the layout nor the scheduler.
	timed := gate.Selects(spec.Gates, metric.CPU) || gate.Selects(spec.Gates, metric.Wall)
	policy.TestArgs = programs.Candidate.About().TestArgs
	policy.Rule = evidence.Rule{
		Kind: evidence.Sequential, Version: evidence.RuleVersion, Pairs: max(spec.Pairs, spec.QuickPairs, gate.MinPairs),
		Alpha: gate.Alpha, Cells: spec.Cells, Benchtime: spec.Benchtime, MaxTime: spec.MaxTime, Precision: spec.Precision,
		IgnoreScriptOutput: spec.IgnoreScriptOutput, FreshLayouts: timed, FirstPairsOnly: spec.QuickPairs > 0,
	}
	sized, err := sizing.Size(ctx, r.Sampler, r.Runnable, sizing.Options{
		Timed: timed, Pairs: spec.Pairs, Benchtime: spec.Benchtime, Focus: spec.Focus,
		CheckScripts: !spec.IgnoreScriptOutput, StopOverruns: !spec.AllowOverruns,
	})
	if err != nil {
		return nil, err
	}
	policy.Overruns, policy.Skipped, r.Failures = sized.Overruns, append(policy.Skipped, sized.Skipped...), sized.Failures
	if len(sized.Skipped) > 0 && len(sized.Skipped) == len(r.Runnable) && spec.Shard == nil {
		return nil, r.AllSkipped()
	}
	for _, w := range sized.Workloads {
		w.ExtraUnits = int(math.Ceil(spec.ExtraWork[w.Name] * float64(w.Units)))
		if spec.QuickPairs > 0 && !w.IsLong() {
			w.Pairs = 0
		}
		if catalog.RecipeOf(w).GoCode && !collect.FitsLeakCount(w, spec.LeakTime) {
			w.Metrics = w.Ratios()
		}
		policy.Workloads = append(policy.Workloads, w)
	}
	if timed {
		r.link = l.Linker(programs, policy.Workloads)
	}
	if spec.Causes {
		r.ExplainLeaks, r.explainedRatios = true, explainedCells
	}
	return r.Record(ctx, func(ctx context.Context, recorder *collect.Recorder) error {
		return r.Sampler.Sequential(ctx, recorder, r.link, spec.LeakTime)
	})
}

// RunAll is like Run, but returns an error if any workload could not be measured.
func (l *Lab) RunAll(ctx context.Context, programs side.Pair[program.Program], spec Spec) (*gate.Result, error) {
	result, err := l.Run(ctx, programs, spec)
	if err == nil && len(result.Failures) > 0 {
		return nil, errors.New(result.Failures[0].Error)
	}
	return result, err
}

// Linker returns a function that links further layouts of either program, able to run the workloads.
func (l *Lab) Linker(programs side.Pair[program.Program], workloads []workload.Workload) collect.Linker {
	return func(ctx context.Context, of side.Side, number int, seed int64) (worker.Binary, error) {
		if number > cachedLayouts {
			return programs.Of(of).Link(ctx, workloads, seed, nil)
		}
		return programs.Of(of).Link(ctx, workloads, seed, l.Cache)
	}
}

// SamplerFor is a sampler that runs the first binary of each side. A side may be nil.
func (l *Lab) SamplerFor(subjects side.Pair[*provenance.Subject]) *collect.Sampler {
	sampler := l.Sampler
	sampler.Workers = side.Map(subjects, func(s *provenance.Subject) worker.Binary { return cmp.Or(s, &provenance.Subject{}).Binary })
	return &sampler
}
