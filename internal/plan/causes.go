package plan

import (
	"context"
	"fmt"
	"time"

	"github.com/embedbench/embedbench/internal/cause"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
)

const (
	causesPerCell = 3
	briefProfile  = time.Second
	// heapProfileTime is of work without the profile, which makes it many times slower.
	heapProfileTime = 10 * time.Millisecond
)

func (w *Workspace) profiler(workers side.Pair[*provenance.Worker]) cause.Profiler {
	return cause.Profiler{Sampler: w.sampler, Packages: side.Map(workers, func(p *provenance.Worker) string { return p.Engine.Package })}
}

func heapUnits(w collect.Sized) int { return max(1, min(w.Units, int(heapProfileTime/w.UnitTime))) }

// findCauses profiles each failing leak, and the worst few ratio cells. One
// workload's two times, or its bytes and allocations, have one cause and count once.
func (w *Workspace) findCauses(ctx context.Context, out *evidence.Writer, ratioCells int) error {
	type topic struct {
		workload   string
		time, leak bool
	}
	if out.Run.Policy.Rule.Kind == evidence.Absolute {
		return nil
	}
	told := map[topic]bool{}
	for _, cell := range gate.Judge(out.Run).With(evidence.Regression) {
		at := topic{cell.Workload, cell.Metric.IsTime(), cell.Metric.IsLeak()}
		if told[at] || !at.leak && ratioCells == 0 {
			continue
		}
		if told[at] = true; !at.leak {
			ratioCells--
		}
		causes, err := w.causesOf(ctx, out.Run, cell)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			// The regression stands without its cause.
			w.Meter.Phase(fmt.Sprintf("no profile of %q; `embedbench explain` shows why", cell.Workload), 0)
		}
		for _, c := range causes {
			if err := out.Write(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Workspace) causesOf(ctx context.Context, run *evidence.Run, cell evidence.Cell) ([]evidence.Cause, error) {
	series, profiler := run.Named(cell.Workload), w.profiler(run.Policy.Workers)
	sized := collect.Sized{Workload: series.Workload, UnitTime: collect.UnitTime(series)}
	var profiles side.Pair[cause.Profile]
	var err error
	switch {
	case cell.Metric.IsTime():
		profiles, err = profiler.CPU(ctx, sized, briefProfile)
	case cell.Metric.IsLeak():
		profiles, err = profiler.Heap(ctx, series.Workload.Workload, series.Leaks.Candidate[0].Units)
	default:
		profiles, err = profiler.Heap(ctx, series.Workload.Workload, heapUnits(sized))
	}
	switch {
	case err != nil:
		return nil, err
	case cell.Metric.IsLeak():
		return cause.Kept(cell.Workload, cell.Metric, profiles.Candidate, causesPerCell), nil
	}
	return cause.Extra(cell.Workload, cell.Metric, profiles, causesPerCell), nil
}
