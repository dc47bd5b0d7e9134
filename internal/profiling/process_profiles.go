package profiling

import (
	"context"
	"time"

	"github.com/embedbench/embedbench/internal/cause"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// mostSetUps bounds how often a brief set-up is profiled on each layout.
const mostSetUps = 8

// ExtraSetUp estimates how much more CPU time a process of the candidate spends outside its interval. It is 0 if
// that is too little to explain a difference in the cpu metric, or if the metric leaves it out.
func ExtraSetUp(series *evidence.Series) time.Duration {
	// A tenth of the difference is more than the warm-up's part in a slowdown of the units.
	const leastOfWhole, leastOfDifference = 0.02, 0.1
	if series.Shared || series.Taken() == 0 {
		return 0
	}
	medians := func(of func(evidence.Sample) int64) side.Pair[float64] {
		return side.Map(series.Samples, func(samples []evidence.Sample) float64 {
			var amounts []float64
			for _, sample := range samples {
				amounts = append(amounts, float64(of(sample)))
			}
			return stats.Median(amounts)
		})
	}
	whole := medians(func(s evidence.Sample) int64 { return s.NetCPUNS() })
	outside := medians(func(s evidence.Sample) int64 { return max(s.NetCPUNS()-s.NetWallNS(), 0) })
	extra := outside.Candidate - outside.Reference
	if extra < max(leastOfWhole*whole.Reference, leastOfDifference*(whole.Candidate-whole.Reference)) {
		return 0
	}
	return time.Duration(extra)
}

// profileSetUp takes the CPU profiles of so many set-ups of each side, each in a new process, and joins them.
func (s Profiler) profileSetUp(
	ctx context.Context, p *evidence.Policy, w workload.Workload, layout collect.Layout, repeats int,
) (profiles side.Pair[cause.Profile], err error) {
	req := s.RequestFor(w)
	req.Mode = worker.SetUpProfile
	var files side.Pair[[][]byte]
	var cpuNS side.Pair[int64]
	for repeat := range repeats {
		for _, of := range p.Seed.Sides(w.Name, layout.Number+repeat) {
			recorded, err := s.record(ctx, alone(w, layout.Workers.Of(of), req), layout.Number)
			if err != nil {
				return profiles, err
			}
			*files.At(of) = append(files.Of(of), recorded[0].data)
			*cpuNS.At(of) += recorded[0].CPUNS
		}
	}
	for _, of := range side.Both {
		*profiles.At(of), err = cause.ParseSetUps(files.Of(of), p.Workers.Of(of), w.Units, cpuNS.Of(of))
		if err != nil {
			break
		}
	}
	return profiles, err
}

// Peak profiles each side's heap from the start of a process: through its set-up, and through a whole sample.
func (s Profiler) Peak(ctx context.Context, p *evidence.Policy, series *evidence.Series) (cause.Peaks, error) {
	var peaks cause.Peaks
	w, units := series.Workload, series.Units
	if w.IsLong() {
		units = series.ReachedUnits(side.Both[:]...)
	}
	workloadOf := func(int) workload.Workload { return w }
	err := s.Each(ctx, "profiling", 2*len(side.Both), workloadOf, func(ctx context.Context, i int) error {
		of, into, req := side.Both[i%2], &peaks.Whole, s.RequestFor(w)
		req.Mode, req.Shared, req.MaxUnits = worker.PeakProfile, false, units
		if i >= len(side.Both) {
			into, req.MaxUnits = &peaks.SetUp, 0
		}
		if w.Staggered {
			req.Garbage = collect.CycleBytes / 2 // The median of the samples'.
		}
		recorded, err := s.record(ctx, alone(w, s.Workers.Of(of), req), i)
		if err != nil {
			return err
		}
		into.At(of).Memory = recorded[0].Memory
		into.At(of).Profile, err = cause.Parse(recorded[0].data, p.Workers.Of(of), 1, recorded[0].Totals)
		return err
	})
	return peaks, err
}
