package experiment

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/embedbench/embedbench/internal/cause"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/profiling"
	"github.com/embedbench/embedbench/internal/side"
)

const (
	causesPerCell = 3
	// profileTime is the total length of the CPU profiles of one failing cell.
	profileTime = time.Second
)

// A topic is a group of a workload's metrics that share a cause, and so a profile.
type topic int

const (
	cpuTime topic = iota
	heapMemory
	peakMemory
	leaks
)

func topicOf(m metric.Metric) topic {
	switch {
	case m.IsLeak():
		return leaks
	case m == metric.PeakRSS:
		return peakMemory
	case m.IsTime():
		return cpuTime
	}
	return heapMemory
}

// findCauses profiles the failing cells until ctx is cancelled. A workload gets at most one profile for each topic.
func (r *Recording) findCauses(ctx context.Context, result *gate.Result) (all []evidence.Cause) {
	type subject struct {
		workload string
		topic    topic
	}
	explained := map[subject]bool{}
	// Peaks are quick to profile, so they take no place from the other ratios.
	ratiosLeft, peaksLeft, leaksLeft := r.explainedRatios, r.explainedRatios, 0
	if r.ExplainLeaks {
		leaksLeft = math.MaxInt
	}
	for _, cell := range result.With(evidence.Regression) {
		if cell.Mark == evidence.OutOfTime || cell.Metric.Spec().Profile == "" {
			continue
		}
		at, left := subject{cell.Workload, topicOf(cell.Metric)}, &ratiosLeft
		switch at.topic {
		case peakMemory:
			left = &peaksLeft
		case leaks:
			left = &leaksLeft
		}
		if explained[at] || *left == 0 {
			continue
		}
		explained[at] = true
		*left--
		cell = withSetUp(result, cell)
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

// withSetUp replaces a wall cell by the cpu cell of the same samples, if that fails too and set-up has a part in it.
// The causes of the cpu cell then cover both set-up and the interval.
func withSetUp(result *gate.Result, cell evidence.Cell) evidence.Cell {
	series := result.SeriesOf(cell)
	if cell.Metric != metric.Wall || profiling.ExtraSetUp(series) == 0 {
		return cell
	}
	for _, other := range result.With(evidence.Regression) {
		if other.Metric == metric.CPU && other.Mark != evidence.OutOfTime && result.SeriesOf(other) == series {
			return other
		}
	}
	return cell
}

func (r *Recording) causesOf(
	ctx context.Context, series *evidence.Series, cell evidence.Cell,
) ([]evidence.Cause, error) {
	profiler := profiling.Profiler{Sampler: r.Sampler}
	switch topicOf(cell.Metric) {
	case leaks:
		heap, err := profiler.Leak(ctx, &r.Policy, series)
		if err != nil {
			return nil, err
		}
		return cause.Kept(cell.Workload, cell.Metric, heap, causesPerCell), nil
	case peakMemory:
		peaks, err := profiler.Peak(ctx, &r.Policy, series)
		if err != nil {
			return nil, err
		}
		return cause.Peak(cell, peaks, causesPerCell), nil
	case heapMemory:
		heaps, err := profiler.Heap(ctx, &r.Policy, series)
		if err != nil {
			return nil, err
		}
		pairs := []side.Pair[cause.Profile]{heaps}
		return cause.Extra(cell.Workload, cell.Metric, pairs, math.Inf(1), causesPerCell), nil
	}
	var extraSetUp time.Duration
	if cell.Metric == metric.CPU {
		extraSetUp = profiling.ExtraSetUp(series)
	}
	profiles, err := profiler.CPU(ctx, r.link, &r.Policy, series, profileTime, extraSetUp)
	if err != nil {
		return nil, err
	}
	return cause.Extra(cell.Workload, cell.Metric, profiles.Processes, cell.RatioOrInf()-1, causesPerCell), nil
}
