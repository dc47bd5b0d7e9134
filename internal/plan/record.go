package plan

import (
	"context"
	"errors"
	"io"

	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
)

// A recording is the part that every plan with evidence has in common.
type recording struct {
	policy evidence.Policy
	output Output
	// failures are of the workloads that did not get as far as the policy.
	failures []evidence.Failure
	// failFast ends the run with the first workload that fails.
	failFast bool
	// sample takes all that the verdict rests on.
	sample func(context.Context, *collect.Recorder) error
	// causes says which failing cells get their causes found.
	causes causeSearch
}

// record samples, judges and closes the evidence. Whatever ends the sampling early
// leaves the file without a completion. After that, the verdict stands, even if interrupted.
func (w *Workspace) record(ctx context.Context, r recording) (result *gate.Result, err error) {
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
	out, err := evidence.Start(destination, r.policy)
	for _, failure := range r.failures {
		err = out.Write(failure)
	}
	if err != nil {
		return nil, err
	}

	if err := errors.Join(r.sample(ctx, &collect.Recorder{Out: out, FailFast: r.failFast}), w.sampler.Unchanged()); err != nil {
		return nil, err
	}
	result = gate.Judge(out.Run)
	result.Causes = w.findCauses(ctx, result, r.causes)
	for _, cause := range result.Causes {
		if err := out.Write(cause); err != nil {
			return nil, err
		}
	}
	return result, out.Write(result.Closing(out.Run)...)
}

// firstFailure is the error of a plan that cannot go on without every workload, or nil.
func firstFailure(failures []evidence.Failure) error {
	if len(failures) == 0 {
		return nil
	}
	return errors.New(failures[0].Error)
}
