package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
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
	// Built-in workloads run the same every time, so their traces are cached too.
	inputs, repeatable := fmt.Sprintln("traces", w.Runner, binary.SHA256), true
	for _, workload := range workloads {
		units := catalog.EntryOf(workload).Units
		inputs, repeatable = inputs+fmt.Sprintln(workload.Name, workload.Digest, units), repeatable && units > 0
	}
	var traces []collect.Trace
	if repeatable && json.Unmarshal(w.cache.Recall(inputs, b.dir), &traces) == nil {
		return traces, nil
	}
	traces, err = w.sampler.Trace(ctx, binary, workloads)
	if err == nil && repeatable && !slices.ContainsFunc(traces, collect.Trace.IsUnfinished) {
		text, _ := json.Marshal(traces)
		w.cache.Remember(inputs, b.dir, text)
	}
	return traces, err
}

// tracedSide is the side to trace for some changed functions of the candidate, and their numbers there. Until a function
// is first called, both sides run alike. So for a change to one function the reference will do, whose traces outlast an edit.
func tracedSide(code side.Pair[*change.Code], changed []int, unpinned []string) (side.Side, []int) {
	if len(changed) == 1 && len(unpinned) == 0 {
		f := code.Candidate.Functions[changed[0]]
		if at := slices.IndexFunc(code.Reference.Functions, func(old change.Function) bool {
			return old.Name == f.Name && old.File == f.File
		}); at >= 0 {
			return side.Reference, []int{at}
		}
	}
	return side.Candidate, changed
}

// findReach finds how the sides differ, which workloads run that, and which of those to focus on.
// With affected, it returns only those
// workloads. One that runs a changed function while it sets up counts: the compiler decides how fast a script is.
func (w *Workspace) findReach(
	ctx context.Context, both side.Pair[*builtSide], workloads []evidence.Workload, affected bool,
) (_ *evidence.Reach, kept []evidence.Workload, focus map[string]time.Duration, err error) {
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
	traced, numbers := tracedSide(code, changed, unpinned)
	if len(changed) > 0 {
		if traces, err = w.trace(ctx, both.Of(traced), code.Of(traced), workloads); ctx.Err() != nil {
			return nil, nil, nil, context.Cause(ctx)
		} else if err != nil {
			// The timed workers are sound, so their verdict is still worth having.
			reach.Unknown, traces = fmt.Sprintf("%.400s", err), slices.Repeat([]collect.Trace{{Err: err}}, len(workloads))
		}
	}
	reaches := make([]bool, len(workloads))
	for k, number := range numbers {
		f := evidence.ChangedFunction{Function: code.Candidate.Functions[changed[k]].Function}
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
		if !affected || len(unpinned) > 0 || reaches[i] || traces[i].IsUnfinished() {
			kept = append(kept, workload)
		} else {
			reach.LeftOut = append(reach.LeftOut, workload.Name)
		}
	}
	return reach, kept, focusOn(numbers, len(unpinned) > 0, workloads, traces), nil
}
