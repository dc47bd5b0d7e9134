package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/change"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// trace runs workloads in a coverage build of a side.
func (w *Workspace) trace(
	ctx context.Context, b *builtSide, code *change.Code, workloads []evidence.Workload,
) (_ []collect.Trace, err error) {
	w.Meter.Phase("building for coverage", 0)
	var binary worker.Binary
	if b.host != nil {
		binary, err = b.host.Coverage(ctx, code)
	} else {
		binary, err = b.target.Coverage(ctx, code, w.cache)
	}
	if err != nil {
		return nil, err
	}
	return w.sampler.Trace(ctx, binary, workloads)
}

// findReach finds how the sides differ, and which workloads run that. With affected, it returns only those
// workloads. One that runs a changed function while it sets up counts: the compiler decides how fast a script is.
func (w *Workspace) findReach(
	ctx context.Context, both side.Pair[*builtSide], workloads []evidence.Workload, affected bool,
) (_ *evidence.Reach, kept []evidence.Workload, err error) {
	code := side.Map(both, func(b *builtSide) *change.Code { return change.Read(b.engine, b.settings) })
	changed, unpinned := code.Candidate.Since(code.Reference)
	if both.Candidate.settings != both.Reference.settings {
		unpinned = append(unpinned, "the build settings")
	}
	if both.Candidate.subject.Record.HostModule != both.Reference.subject.Record.HostModule {
		unpinned = append(unpinned, "the host module")
	}
	reach := &evidence.Reach{Unpinned: unpinned, Affected: affected}

	traces := make([]collect.Trace, len(workloads))
	if len(changed) > 0 {
		if traces, err = w.trace(ctx, both.Candidate, code.Candidate, workloads); ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		} else if err != nil {
			// The timed workers are sound, so their verdict is still worth having.
			reach.Unknown, traces = fmt.Sprintf("%.400s", err), slices.Repeat([]collect.Trace{{Err: err}}, len(workloads))
		}
	}
	reaches := make([]bool, len(workloads))
	for _, number := range changed {
		f := evidence.ChangedFunction{Function: code.Candidate.Functions[number].Function}
		for i, trace := range traces {
			timed, setUp := trace.Runs(number)
			if timed {
				f.Timed, f.Workloads = f.Timed+1, append(f.Workloads, workloads[i].Name)
			} else if setUp {
				f.Untimed++
			}
			reaches[i] = reaches[i] || timed || setUp
		}
		f.Workloads = slices.Clip(f.Workloads[:min(f.Timed, evidence.NamedWorkloads)])
		reach.Changed = append(reach.Changed, f)
	}
	for i, workload := range workloads {
		// One that did not get to its end may reach anything. Its samples will show what is wrong with it.
		if !affected || len(unpinned) > 0 || reaches[i] || traces[i].Partial || traces[i].Err != nil {
			kept = append(kept, workload)
		} else {
			reach.LeftOut = append(reach.LeftOut, workload.Name)
		}
	}
	return reach, kept, nil
}
