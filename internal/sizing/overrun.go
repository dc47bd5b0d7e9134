package sizing

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

const (
	// A candidate is stopped after overrunFactor times the reference's time, but not before overrunTime.
	overrunFactor, overrunTime = 100, 2 * time.Second
	// leastOverrunFactor is the smallest slowdown that counts as an overrun, however short --timeout is.
	leastOverrunFactor = 20
	// overrunTries is how many tries must time out, so that one stall of the machine is not a regression.
	overrunTries = 2
	// hangTime is when the reference counts as hanging in a trial that should take milliseconds.
	hangTime = 5 * time.Second
)

// askTrial runs one side's trial. reference holds the reference's trial once that has run. If the candidate times out on
// a growth workload, askTrial sets t.overrun and returns no error.
func (s trialRunner) askTrial(ctx context.Context, t *subject, of side.Side, req worker.Request, reference trials) (worker.Reply, error) {
	req.WaitClock = s.Host.WaitClock
	if of == side.Reference && t.sizer.recipe.Skippable && t.sizer.recipe.Guess > 0 && s.Limits.Timeout >= hangTime {
		reply, err := s.askWithin(ctx, of, t.Workload, req, hangTime)
		if errors.Is(err, worker.ErrOverdue) {
			t.referenceFault = fmt.Errorf("it did not finish in %s", hangTime)
		}
		return reply, err
	}
	if !t.sizer.StopOverruns || t.Kind != workload.Growth || len(reference) == 0 {
		return s.Ask(ctx, of, t.Workload, req, 0)
	}
	// The warm-up and the first batch are the least that a trial runs.
	took := reference[0].SetUp + time.Duration(float64(req.Warmup+req.Units)*reference[0].gross())
	// A candidate that needs under half of the timeout here will not run into it later.
	limit := min(s.Limits.Timeout/2, max(overrunTime, overrunFactor*took))
	if limit < leastOverrunFactor*took {
		return s.Ask(ctx, of, t.Workload, req, 0)
	}
	if reply, err := s.askWithin(ctx, of, t.Workload, req, limit); !errors.Is(err, worker.ErrOverdue) {
		return reply, err
	}
	t.overrun = &evidence.Overrun{Workload: t.Name, Reference: took, Limit: limit}
	return worker.Reply{}, nil
}

// askWithin runs a worker under a limit in place of --timeout. It returns worker.ErrOverdue only if every try runs into that.
func (s trialRunner) askWithin(
	ctx context.Context, of side.Side, w workload.Workload, req worker.Request, limit time.Duration,
) (reply worker.Reply, err error) {
	for range overrunTries {
		if reply, err = s.Ask(ctx, of, w, req, limit-s.Limits.Timeout); !errors.Is(err, worker.ErrOverdue) {
			break
		}
	}
	return reply, err
}
