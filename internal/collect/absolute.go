package collect

import (
	"context"
	"slices"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

const coldStartWarmUp, peakSamples = 2, 9

// Absolute measures one engine.
func (s *Sampler) Absolute(ctx context.Context, r *Recorder) error {
	var tasks []task
	for _, series := range r.activeSeries() {
		tasks = append(tasks, s.taskOf(series, series.Workload, func(ctx context.Context) ([]evidence.Record, error) {
			return s.measure(ctx, series.Workload)
		}))
	}
	return s.record(ctx, "measuring", r, tasks)
}

// measure runs most workloads as many batches in one process. Go benchmarks, cold starts and workloads that need a clean
// heap get a new process for each batch.
func (s *Sampler) measure(ctx context.Context, w workload.Workload) (records []evidence.Record, err error) {
	recipe := catalog.RecipeOf(w)
	req, first, last := s.SampleRequest(w.Units), 1, max(recipe.Processes, 1)
	if w.Kind == workload.ColdStart {
		req, first = worker.Request{Mode: worker.ColdStart, Units: 1}, 1-coldStartWarmUp
	} else if recipe.Processes == 0 {
		req = worker.Request{Mode: worker.Batches, Units: recipe.Step, MaxUnits: recipe.MaxUnits, Brief: recipe.Brief}
	}
	for round := first; round <= last; round++ {
		reply, err := s.Ask(ctx, side.Candidate, w, req, 0)
		if err != nil {
			return nil, err
		}
		if w.Kind == workload.ColdStart {
			reply.WallNS = reply.FirstResultAt - reply.Started.UnixNano()
		}
		if req.Mode == worker.Batches && !w.Kind.Spec().UsersOwn && slices.Contains(w.Metrics, metric.PeakRSS) {
			if reply.PeakRSS, err = s.steadyPeak(ctx, w); err != nil {
				return nil, err
			}
		}
		if round >= 1 {
			records = append(records, sampleOf(w, side.Candidate, round, reply))
		}
	}
	return records, nil
}

// steadyPeak is the median peak RSS of fresh processes that run a fixed number of units. The batch process's own peak
// would vary with the machine's speed, which decides the size and number of its batches.
func (s *Sampler) steadyPeak(ctx context.Context, w workload.Workload) (int64, error) {
	peaks := make([]float64, peakSamples)
	for i := range peaks {
		reply, err := s.Ask(ctx, side.Candidate, w, s.SampleRequest(max(1, catalog.EntryOf(w).Units/4)), 0)
		if err != nil {
			return 0, err
		}
		peaks[i] = float64(reply.PeakRSS)
	}
	return int64(stats.Median(peaks)), nil
}
