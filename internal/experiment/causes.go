package experiment

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/embedbench/embedbench/internal/cause"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/side"
)

const (
	causesPerCell = 3
	// profileTime is the total length of the CPU profiles of one failing cell.
	profileTime = time.Second
)

// findCauses profiles the failing cells until ctx is cancelled. A workload gets at most one profile for time, one for
// memory and one for leaks, since related metrics share a cause.
func (r *Recording) findCauses(ctx context.Context, result *gate.Result) (all []evidence.Cause) {
	type topic struct {
		workload   string
		time, leak bool
	}
	explained := map[topic]bool{}
	for _, cell := range result.With(evidence.Regression) {
		at := topic{cell.Workload, cell.Metric.IsTime(), cell.Metric.IsLeak()}
		wanted := at.leak && r.ExplainLeaks || !at.leak && r.explainedRatios > 0
		if explained[at] || !wanted || cell.Metric.Spec().Profile == "" || cell.Mark == evidence.OutOfTime {
			continue
		}
		explained[at] = true
		if !at.leak {
			r.explainedRatios--
		}
		causes, err := r.causesOf(ctx, result.SeriesOf(cell), cell)
		if ctx.Err() != nil {
			break
		} else if err != nil { // The regression stands without its cause.
			r.Sampler.Meter.Phase(fmt.Sprintf("no profile of %q; `embedbench explain` shows why", cell.Workload), 0)
		}
		all = append(all, causes...)
	}
	return all
}

func (r *Recording) causesOf(ctx context.Context, series *evidence.Series, cell evidence.Cell) ([]evidence.Cause, error) {
	if cell.Metric.IsLeak() {
		heap, err := r.Sampler.ProfileLeak(ctx, &r.Policy, series)
		if err != nil {
			return nil, err
		}
		return cause.Kept(cell.Workload, cell.Metric, heap, causesPerCell), nil
	}
	var err error
	pairs, measured := make([]side.Pair[cause.Profile], 1), math.Inf(1)
	if cell.Metric.IsTime() {
		pairs, err = r.Sampler.ProfileCPU(ctx, r.link, &r.Policy, series, profileTime)
		measured = cell.RatioOrInf() - 1
	} else {
		pairs[0], err = r.Sampler.ProfileHeap(ctx, &r.Policy, series)
	}
	if err != nil {
		return nil, err
	}
	return cause.Extra(cell.Workload, cell.Metric, pairs, measured, causesPerCell), nil
}
