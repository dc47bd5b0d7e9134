package collect

import (
	"context"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/worker"
)

// A Trace is what one workload ran in a coverage build.
type Trace struct {
	worker.Coverage
	// Err is why the workload did not run there, if it did not.
	Err error `json:"-"`
}

// IsUnfinished reports whether the workload may run more than the trace has.
func (t Trace) IsUnfinished() bool { return t.Partial || t.Err != nil }

// Trace runs each workload in a coverage build. Its error is only for what ends the whole run.
func (s *Sampler) Trace(ctx context.Context, binary worker.Binary, workloads []evidence.Workload) ([]Trace, error) {
	traces := make([]Trace, len(workloads))
	return traces, s.each(ctx, "finding what each workload runs", len(workloads), func(ctx context.Context, i int) error {
		w := workloads[i]
		// Some of an engine's functions run only now and then, so a trace is about as long as a sample.
		req := worker.Request{Mode: worker.Cover, Units: 1, MaxUnits: evidence.UnitLimit, Brief: catalog.IsBrief(w)}
		if units := catalog.EntryOf(w).Units; units > 0 {
			req.Units, req.MaxUnits = max(1, int(int64(units)*int64(usualTime(w, len(workloads)))/int64(scaleOneTime))), 0
		}
		replies, err := s.run(ctx, worker.Ring{Workload: w, Calls: []worker.Call{{Binary: binary, Request: req}}})
		traces[i] = Trace{replies[0].Coverage, err}
		return context.Cause(ctx)
	})
}
