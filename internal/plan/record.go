package plan

import (
	"context"
	"errors"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
)

// A recording is the part that every plan with evidence has in common.
type recording struct {
	policy evidence.Policy
	output evidence.Output
	sample func(context.Context, *evidence.Writer) error
	// leakTime bounds a leak sample, if the policy has the leak gate.
	leakTime time.Duration
	// explained is how many of the worst failing ratio cells get their causes found.
	explained int
}

// record samples, judges and closes the evidence. Whatever fails on the way
// leaves the file without a completion.
func (w *Workspace) record(ctx context.Context, r recording) (result *gate.Result, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	out, err := evidence.Start(r.output, r.policy)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, out.Close()) }()

	err = r.sample(ctx, out)
	if err == nil {
		err = w.sampler.Leaks(ctx, out, r.leakTime)
	}
	if err == nil {
		err = w.findCauses(ctx, out, r.explained)
	}
	err = errors.Join(err, w.sampler.Unchanged())
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, err
	}

	result = gate.Judge(out.Run)
	return result, out.Write(result.Closing(out.Run)...)
}
