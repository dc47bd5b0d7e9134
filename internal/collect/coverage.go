package collect

import (
	"context"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Trace is what one workload ran in a coverage build.
type Trace struct {
	worker.Coverage
	// Err is why the workload did not run there, if it did not.
	Err error `json:"-"`
}

// IsUnfinished reports whether the trace may be missing functions that the workload runs.
func (t Trace) IsUnfinished() bool { return t.Partial || t.Err != nil }

// Trace runs each workload in a coverage build. A workload's failure goes in its Trace.Err, and is not returned.
func (s *Sampler) Trace(ctx context.Context, binary worker.Binary, workloads []workload.Workload) ([]Trace, error) {
	traces := make([]Trace, len(workloads))
	footprintOf := func(i int) footprint {
		if catalog.RecipeOf(workloads[i]).GoCode {
			return allLanes // It is not known yet which ones need a port or a file to themselves.
		}
		return oneLane
	}
	return traces, s.each(ctx, "finding what each workload runs", len(workloads), footprintOf, func(ctx context.Context, i int) error {
		w := workloads[i]
		recipe := catalog.RecipeOf(w)
		// Some of an engine's functions run only now and then, so a trace is about as long as a sample.
		req := worker.Request{Mode: worker.Cover, Units: 1, MaxUnits: workload.UnitLimit, Brief: recipe.Brief}
		if catalog.EntryOf(w).Units > 0 {
			req.Units, req.MaxUnits = max(1, recipe.Guess), 0
		}
		replies, err := s.Processes.Run(ctx, worker.Ring{Workload: w, Calls: []worker.Call{{Binary: binary, Request: req}}})
		traces[i] = Trace{replies[0].Coverage, err}
		return context.Cause(ctx)
	})
}

// Accesses runs one sample of a workload on the reference, and lists the files and variables that it used.
func (s *Sampler) Accesses(ctx context.Context, w workload.Workload) (worker.Accesses, error) {
	req := s.RequestFor(w)
	req.ListsFiles = true
	reply, err := s.Ask(ctx, side.Reference, w, req, PlannedTime(w))
	return reply.Accesses, err
}
