package collect

import (
	"context"
	"slices"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/worker"
)

const (
	coldStarts      = 15
	coldStartWarmUp = 2
	retainedSamples = 5
	peakSamples     = 9
	// benchmarkSamples are of about 10 ms each.
	benchmarkSamples = 30
)

// ForAbsolute readies workloads for Absolute. Scripts run once, to learn their files, and benchmarks are sized.
// It leaves out the workloads that fail, and lists them.
func (s *Sampler) ForAbsolute(
	ctx context.Context, workloads []evidence.Workload,
) ([]evidence.Workload, []evidence.Failure, error) {
	var tried []evidence.Workload
	for _, w := range workloads {
		if catalog.EntryOf(w).Units == 0 {
			tried = append(tried, w)
		}
	}
	sized, err := s.Size(ctx, tried, Sizing{Timed: true, NoLong: true})
	var ready []evidence.Workload
	for _, w := range workloads {
		if at := slices.Index(evidence.Names(sized.Workloads), w.Name); at >= 0 {
			found := sized.Workloads[at]
			w.Files, w.Digest, w.Hosting, w.Exclusive = found.Files, found.Digest, found.Hosting, found.Exclusive
			if w.Kind == evidence.Benchmark {
				w.Units = found.Units
			}
		} else if catalog.EntryOf(w).Units == 0 {
			continue
		} else if w.Kind == evidence.Retained || w.Kind == evidence.Process || w.Kind == evidence.ColdStart {
			w.Units = catalog.EntryOf(w).Units
		}
		w.Metrics = w.Kind.Measured()
		ready = append(ready, w)
	}
	return ready, sized.Failures, err
}

// Absolute measures one engine.
func (s *Sampler) Absolute(ctx context.Context, r *Recorder) error {
	var tasks []task
	for _, series := range r.sound() {
		tasks = append(tasks, s.taskOf(series, series.Workload, func(ctx context.Context) ([]evidence.Record, error) {
			return s.measure(ctx, series.Workload)
		}))
	}
	return s.record(ctx, "measuring", r, tasks)
}

// measure gives most workloads one process that runs many batches. One that needs a
// clean heap, a benchmark and a cold start get a process for each batch.
func (s *Sampler) measure(ctx context.Context, w evidence.Workload) (records []evidence.Record, err error) {
	recipe := catalog.RecipeOf(w)
	req, first, last := worker.Request{Mode: worker.Batches, Units: recipe.Step, MaxUnits: recipe.Most, Brief: recipe.Brief}, 1, 1
	switch w.Kind {
	case evidence.Retained, evidence.Process:
		req, last = s.sampleRequest(w.Units), retainedSamples
	case evidence.Benchmark:
		req, last = s.sampleRequest(w.Units), benchmarkSamples
	case evidence.ColdStart:
		req, first, last = worker.Request{Mode: worker.ColdStart, Units: 1}, 1-coldStartWarmUp, coldStarts
	}
	for round := first; round <= last; round++ {
		reply, err := s.ask(ctx, side.Candidate, w, req, 0)
		if err != nil {
			return nil, err
		}
		if w.Kind == evidence.ColdStart {
			reply.WallNS = reply.FirstResultAt - reply.Started.UnixNano()
		}
		if w.Kind == evidence.Timing || w.Kind == evidence.Growth {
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

// steadyPeak is the median peak memory of fresh processes that run a fixed number of units.
// That of the process with the batches depends on how large and how many the machine's speed made them.
func (s *Sampler) steadyPeak(ctx context.Context, w evidence.Workload) (int64, error) {
	peaks := make([]float64, peakSamples)
	for i := range peaks {
		reply, err := s.ask(ctx, side.Candidate, w, s.sampleRequest(max(1, catalog.EntryOf(w).Units/4)), 0)
		if err != nil {
			return 0, err
		}
		peaks[i] = float64(reply.PeakRSS)
	}
	return int64(stats.Median(peaks)), nil
}
