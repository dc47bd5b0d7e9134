package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Recording writes one run's evidence. The caller completes the Policy, and then calls Record.
type Recording struct {
	Policy  evidence.Policy
	Sampler *collect.Sampler
	// Runnable are the selected workloads that the reference can run. The Policy lists the others as skipped.
	Runnable []workload.Workload
	// Failures are the workloads that failed before the Policy was complete.
	Failures []evidence.Failure
	// FailFast ends the run at the first workload that fails. ExplainLeaks profiles failing leak cells.
	FailFast, ExplainLeaks bool

	// explainedRatios is how many failing ratio cells are profiled, on layouts from link.
	explainedRatios int
	link            collect.Linker
	output          Output
}

// Start begins a recording of two subjects, or of a candidate alone.
func (l *Lab) Start(subjects side.Pair[*provenance.Subject], spec Spec) (*Recording, error) {
	r := &Recording{Sampler: l.SamplerFor(subjects), output: spec.Output, Policy: evidence.Policy{
		Schema: evidence.Schema, SuiteProtocol: evidence.SuiteProtocol, Runner: l.runner, Host: l.Sampler.Host,
		Started: time.Now().UTC().Truncate(time.Second), Seed: spec.Seed, Scale: 1, Gates: spec.Gates, Shard: spec.Shard,
	}}
	if spec.Config != nil {
		r.Policy.Config = new(*spec.Config)
		r.Policy.Config.Idle = spec.Unused
	}
	for _, of := range r.Sampler.Sides() {
		*r.Policy.Workers.At(of) = &subjects.Of(of).Record
	}
	for _, w := range spec.Workloads {
		if reason := r.reasonToSkip(subjects, w); reason != "" {
			r.Policy.Skipped = append(r.Policy.Skipped, evidence.Skip{Workload: w.Name, Reason: reason})
		} else if missing := subjects.Candidate.Missing(w); missing != "" {
			return nil, fmt.Errorf("the candidate has no %s, which the reference has and %s needs; "+
				"restore it, or leave the workload out with --suite or --filter", missing, w.Name)
		} else {
			r.Runnable = append(r.Runnable, w)
		}
	}
	if len(r.Runnable) == 0 && spec.Shard == nil {
		return nil, r.AllSkipped()
	}
	return r, nil
}

// reasonToSkip is why a workload cannot be run or judged, or "" if it can.
func (r *Recording) reasonToSkip(subjects side.Pair[*provenance.Subject], w workload.Workload) string {
	// One engine's figures hold on one core too. Only a comparison is about contention.
	if subjects.Reference != nil && catalog.RecipeOf(w).EveryCore && r.Sampler.Cores == 1 {
		return "it is not judged on one core"
	}
	return cmp.Or(subjects.Reference, subjects.Candidate).Lacks(w)
}

// AllSkipped is the error for a run that has no workload left.
func (r *Recording) AllSkipped() error {
	first := r.Policy.Skipped[0]
	return fmt.Errorf("every selected workload would be skipped (%s: %s); select others", first.Workload, first.Reason)
}

// Record writes the policy, calls sample, judges the samples and closes the evidence. If sampling ends early, the file
// gets no completion record. An interrupt after sampling does not affect the verdict.
func (r *Recording) Record(ctx context.Context, sample func(context.Context, *collect.Recorder) error) (_ *gate.Result, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var destination io.Writer
	if r.output.Path != "" {
		file, createErr := r.output.create()
		if createErr != nil {
			return nil, createErr
		}
		defer func() { err = errors.Join(err, file.file.Close()) }()
		destination = file
	}
	out, err := evidence.Start(destination, r.Policy)
	for _, failure := range r.Failures {
		err = out.Write(failure)
	}
	if err != nil {
		return nil, err
	}
	if err := errors.Join(sample(ctx, &collect.Recorder{Out: out, FailFast: r.FailFast}), r.Sampler.Unchanged()); err != nil {
		return nil, err
	}
	result := gate.Judge(out.Run)
	result.Causes = r.findCauses(ctx, result)
	return result, out.Write(result.Closing(out.Run)...)
}
