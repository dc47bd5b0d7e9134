// Package measure takes one engine's absolute figures, and gates them against a budget or pins them in one.
package measure

import (
	"context"
	"slices"

	"github.com/embedbench/embedbench/internal/budget"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/program"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/sizing"
	"github.com/embedbench/embedbench/internal/workload"
)

// Options are the paths of a prebuilt worker, a budget to check and a budget to write. Each may be empty.
type Options struct{ Worker, Budget, WriteBudget string }

// A Result is one engine's figures, and what pinning them changed.
type Result struct {
	*gate.Result
	Pinned *outcome.Pinning
}

// Run measures the candidate.
func Run(ctx context.Context, lab *experiment.Lab, r experiment.Request, o Options) (measured Result, err error) {
	if o.Worker != "" {
		r.Builder = program.Ready{Path: o.Worker}
	}
	r.Selection.Process, r.Selection.Lifecycle = true, true
	built := lab.Sides(ctx, r.Builder, r.Versions, side.Candidate)
	spec, err := r.Select(ctx, built)
	var file *budget.File
	if err == nil && o.Budget != "" {
		file, err = budget.Read(o.Budget, spec.Workloads)
	} else if err == nil && o.WriteBudget != "" {
		file, err = budget.ReadOrNew(o.WriteBudget, spec.Workloads)
	}
	var programs side.Pair[program.Program]
	if err == nil {
		programs, err = built()
	}
	if err != nil {
		return measured, err
	}
	recording, err := lab.Start(program.Subjects(programs), spec)
	if err != nil {
		return measured, err
	} else if recording.Runnable[0].Kind.Spec().Statistic != "" { // Only whole-engine figures, like cold start, remain.
		return measured, recording.AllSkipped()
	}
	policy := &recording.Policy
	policy.Rule, policy.TestArgs = evidence.Rule{Kind: evidence.Absolute, Version: evidence.RuleVersion}, programs.Candidate.About().TestArgs
	if policy.ProgramSize, err = programs.Candidate.MinimalSize(ctx); err == nil {
		err = size(ctx, recording)
	}
	if err == nil && o.Budget != "" {
		policy.Gates.Budget, err = file.Allowances(policy.Workloads)
	}
	if err == nil {
		measured.Result, err = recording.Record(ctx, recording.Sampler.Absolute)
	}
	if err == nil && o.WriteBudget != "" && len(measured.Failures) == 0 {
		measured.Pinned, err = file.Pin(measured.Result)
	}
	return measured, err
}

// size adds the workloads to the policy. The user's own first get a trial run, to find their files and speed.
func size(ctx context.Context, r *experiment.Recording) error {
	own := slices.DeleteFunc(slices.Clone(r.Runnable), func(w workload.Workload) bool { return !w.Kind.Spec().UsersOwn })
	sized, err := sizing.Size(ctx, r.Sampler, own, sizing.Options{Timed: true, NoLong: true})
	r.Failures = sized.Failures
	for _, w := range r.Runnable {
		units := catalog.EntryOf(w).Units
		if at := slices.Index(workload.Names(sized.Workloads), w.Name); at >= 0 {
			tried := sized.Workloads[at]
			w.Files, w.Digest, w.Hosting, w.Exclusive, units = tried.Files, tried.Digest, tried.Hosting, tried.Exclusive, tried.Units
		} else if w.Kind.Spec().UsersOwn {
			continue // Its trial failed.
		}
		if catalog.RecipeOf(w).Processes > 0 { // Otherwise the worker sizes its own batches.
			w.Units = units
		}
		w.Metrics = w.Kind.Measured()
		r.Policy.Workloads = append(r.Policy.Workloads, w)
	}
	return err
}
