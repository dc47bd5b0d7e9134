package collect

import (
	"context"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/worker"
)

// coverageUnits takes a built-in workload through all its seeds.
const coverageUnits = 10

// A Trace is what one workload ran in a coverage build.
type Trace struct {
	worker.Coverage
	// Err is why the workload did not run there, if it did not.
	Err error
}

// Trace runs each workload in a coverage build. Its error is only for what ends the whole run.
func (s *Sampler) Trace(ctx context.Context, binary worker.Binary, workloads []evidence.Workload) ([]Trace, error) {
	traces := make([]Trace, len(workloads))
	return traces, s.each(ctx, "finding what each workload runs", len(workloads), func(ctx context.Context, i int) error {
		w := workloads[i]
		req := worker.Request{Mode: worker.Cover, Units: 1, Brief: catalog.IsBrief(w)}
		switch w.Kind {
		case evidence.Timing:
			req.Units = coverageUnits
		case evidence.Script, evidence.Benchmark:
			req.MaxUnits = evidence.UnitLimit // The user's own may take a rare path only now and then.
		default:
		}
		replies, err := s.run(ctx, worker.Ring{Workload: w, Calls: []worker.Call{{Binary: binary, Request: req}}})
		traces[i] = Trace{replies[0].Coverage, err}
		return context.Cause(ctx)
	})
}
