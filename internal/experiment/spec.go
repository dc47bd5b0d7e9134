package experiment

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/program"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/suggest"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Spec says what one experiment measures, and how that is judged.
type Spec struct {
	// Workloads are those of this shard. Cells counts the ratio cells of all shards, which share one error rate.
	Workloads []workload.Workload
	Cells     int
	// Shard is nil for a run that is not split.
	Shard  *workload.Shard
	Seed   evidence.Seed
	Gates  evidence.Gates
	Output Output
	// Config is what evidence records of the settings file. Unused names the file's cells that the run does not have.
	Config *evidence.Config
	Unused []string

	// Pairs is the minimum number of pairs for each workload, or 0 for the number in its catalog recipe.
	Pairs int
	// QuickPairs, if set, fixes the number of short pairs. Sampling then stops even if cells are undecided.
	QuickPairs int
	// MaxTime bounds sampling, or is 0 for the default. LeakTime bounds one leak sample.
	MaxTime, LeakTime time.Duration
	// Benchtime is the length of long samples. If it is zero, Focus lengthens those of some workloads, by name.
	Benchtime workload.Benchtime
	Focus     map[string]time.Duration
	// Precision and IgnoreScriptOutput are copied to the evidence.Rule.
	Precision          float64
	IgnoreScriptOutput bool
	// FindReach finds the workloads that run changed functions, and sets Focus from that. Affected leaves the others out.
	FindReach, Affected bool
	// Causes turns on profiling of failing cells.
	Causes bool
	// AllowOverruns keeps a very slow candidate from being stopped on a growth workload.
	AllowOverruns bool
	// ExtraWork is the share of extra units that the candidate runs, by workload.
	ExtraWork map[string]float64
}

// A Request is what the user asks for, in flags and in the settings file. Its Spec has no workloads yet.
type Request struct {
	Spec
	Builder   program.Builder
	Versions  side.Pair[program.Version]
	Selection catalog.Selection
	// File is the settings file. It is never nil, though there may be no such file.
	File *config.File
	// OtherWorkloads is set if the command line selects other scripts or benchmarks than that file does.
	OtherWorkloads bool
}

// JudgesProcess reports whether the gates select any metric of the whole-process workload.
func (s Spec) JudgesProcess() bool {
	return slices.ContainsFunc(workload.Process.Gated(), func(m metric.Metric) bool { return gate.Selects(s.Gates, m) })
}

// Prepare calls Select and then builds the programs, so that a bad selection is reported before the slow build.
func (r Request) Prepare(ctx context.Context, built program.Sides) (programs side.Pair[program.Program], spec Spec, err error) {
	if spec, err = r.Select(ctx, built); err == nil {
		programs, err = built()
	}
	return programs, spec, err
}

// Select returns the Spec with its workloads, and rejects flags that name an unknown one. Ceilings and expected gains in
// the settings file for workloads that are not selected go into Spec.Unused.
func (r Request) Select(ctx context.Context, built program.Sides) (spec Spec, err error) {
	var selected catalog.Selected
	if err = r.Output.Check(); err == nil {
		selected, err = r.Builder.Select(ctx, r.Selection, built)
	}
	if err != nil {
		return spec, err
	}
	builtIn := catalog.BuiltIn()
	known := slices.Concat(selected.Workloads, selected.Offered, builtIn)
	names := workload.Names(known)
	// Only a name close to a built-in one is a typo. Others may be scripts or benchmarks outside this run.
	misspelt := func(name string) bool {
		return !slices.Contains(names, name) && suggest.IsNear(name, workload.Names(builtIn))
	}
	for _, a := range r.Gates.Accepted {
		if misspelt(a.Workload) {
			return spec, fmt.Errorf("%s: line %d: %w", r.File.Path, a.Line, suggest.Unknown("workload", a.Workload, names))
		}
	}
	if err := gate.CheckAccepted(r.Gates.Accepted, known); err != nil {
		return spec, fmt.Errorf("%s: %w", r.File.Path, err)
	}
	spec = r.Spec
	spec.Workloads, spec.Cells = selected.Workloads, gate.RatioCells(selected.Workloads)
	spec.Gates, spec.Unused = gate.Applicable(r.Gates, spec.Workloads, func(name string) bool {
		return r.OtherWorkloads && !misspelt(name) || slices.Contains(names, name)
	})
	if r.Selection.Only != "" {
		spec.Focus = map[string]time.Duration{spec.Workloads[0].Name: catalog.FullLength}
	}
	for name := range spec.ExtraWork {
		if err := suggest.Check("selected workload", name, workload.Names(spec.Workloads)); err != nil {
			return spec, fmt.Errorf("--extra-work: %w", err)
		}
	}
	if err = gate.CheckGates(spec.Gates, spec.Workloads); err == nil && spec.Shard != nil {
		spec.Workloads, err = spec.Shard.Take(spec.Workloads)
	}
	return spec, err
}
