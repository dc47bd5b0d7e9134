package experiment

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
	"github.com/embedbench/embedbench/internal/program"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

// Trace runs workloads in a coverage build of a program.
func (l *Lab) Trace(ctx context.Context, p program.Program, code *change.Code, workloads []workload.Workload) ([]collect.Trace, error) {
	l.Meter.Phase("building for coverage", 0)
	binary, err := p.Coverage(ctx, code)
	if err != nil {
		return nil, err
	}
	// Built-in workloads run the same every time, so their traces are cached too.
	inputs, repeatable := fmt.Sprintln("traces", l.runner, binary.SHA256), true
	for _, w := range workloads {
		units := catalog.EntryOf(w).Units
		inputs, repeatable = inputs+fmt.Sprintln(w.Name, w.Digest, units), repeatable && units > 0
	}
	var traces []collect.Trace
	if repeatable && json.Unmarshal(l.Cache.Recall(inputs, p.About().Dir), &traces) == nil {
		return traces, nil
	}
	traces, err = l.Sampler.Trace(ctx, binary, workloads)
	if err == nil && repeatable && !slices.ContainsFunc(traces, collect.Trace.IsUnfinished) {
		text, _ := json.Marshal(traces)
		l.Cache.Remember(inputs, p.About().Dir, text)
	}
	return traces, err
}

// tracedSide picks the side to trace, and returns the changed functions' indexes there. If just one function changed,
// both sides run alike until it is called, so it picks the reference, whose cached traces survive further edits.
func tracedSide(code side.Pair[*change.Code], changed []int, outside []string) (side.Side, []int) {
	if len(changed) == 1 && len(outside) == 0 {
		f := code.Candidate.Functions[changed[0]]
		if at := slices.IndexFunc(code.Reference.Functions, func(old change.Function) bool {
			return old.Name == f.Name && old.File == f.File
		}); at >= 0 {
			return side.Reference, []int{at}
		}
	}
	return side.Candidate, changed
}

// findReach finds the changed functions, the workloads that run them, and the workloads to focus on. If affected is set,
// it drops the workloads that run none. Set-up counts too, as the Lua compiler affects a script's speed.
func (l *Lab) findReach(
	ctx context.Context, programs side.Pair[program.Program], workloads []workload.Workload, affected bool,
) (_ *evidence.Reach, kept []workload.Workload, focus map[string]time.Duration, err error) {
	both := side.Map(programs, program.Program.About)
	code := side.Map(both, (*program.Info).Code)
	changed, outside := code.Candidate.Diff(code.Reference)
	if both.Candidate.Settings != both.Reference.Settings {
		outside = append(outside, "the build settings")
	}
	if both.Candidate.Subject.Record.HostModule != both.Reference.Subject.Record.HostModule {
		outside = append(outside, "the host module")
	}
	reach := &evidence.Reach{OutsideFunctions: outside, Affected: affected}

	traces := make([]collect.Trace, len(workloads))
	traced, numbers := tracedSide(code, changed, outside)
	if len(changed) > 0 {
		if traces, err = l.Trace(ctx, programs.Of(traced), code.Of(traced), workloads); ctx.Err() != nil {
			return nil, nil, nil, context.Cause(ctx)
		} else if err != nil {
			// Only the coverage run failed, so the comparison goes on without traces.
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
	for i, w := range workloads {
		// A workload with an unfinished trace might run any function, so it is kept.
		if !affected || len(outside) > 0 || reaches[i] || traces[i].IsUnfinished() {
			kept = append(kept, w)
		} else {
			reach.LeftOut = append(reach.LeftOut, w.Name)
		}
	}
	return reach, kept, focusOn(numbers, len(outside) > 0, workloads, traces), nil
}
