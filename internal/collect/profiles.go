package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

const (
	// profileLayouts is how many pairs a CPU profile is spread over. A layout moves
	// cost between functions, so one pair of links would show causes that are none.
	profileLayouts = 15
	// longProfileLayouts takes its place for long samples.
	longProfileLayouts = 3
	// profileTurnTime keeps passing the token out of sight in a profile.
	profileTurnTime = time.Millisecond
	// heapProfileTime is of work without the profile, which makes it many times slower.
	heapProfileTime = 10 * time.Millisecond
)

// A Profile is what one worker recorded.
type Profile struct {
	// Data is in the pprof format.
	Data []byte
	// Units were profiled.
	Units int
	// Totals has the process's CPU time, and for a heap profile the exact number of allocations.
	Totals metric.Totals
}

// ProfileCPU profiles pairs that run as a workload's samples do. Short ones are lengthened, to about span in all on the slower side.
func (s *Sampler) ProfileCPU(
	ctx context.Context, link Linker, seed evidence.Seed, series *evidence.Series, span time.Duration,
) ([]side.Pair[Profile], error) {
	w, unit, count := series.Workload, series.UnitTime(), profileLayouts
	req := s.requestFor(w)
	req.Mode, req.Shared, req.Span = worker.CPUProfile, false, 0
	req.MaxUnits = max(1, int(span/profileLayouts/unit)/w.Units) * w.Units
	if w.IsLong() {
		req.MaxUnits, count = series.ReachedUnits(side.Both[:]...), longProfileLayouts
	}
	ring := worker.Ring{Workload: w, Turns: w.Turns, ExtraTime: span + plannedTime(w)}
	if w.Method == evidence.Turns {
		ring.Turns = min(max(2, int(time.Duration(req.MaxUnits)*unit/profileTurnTime)), req.MaxUnits)
	}
	profiles := make([]side.Pair[Profile], count)
	return profiles, s.withLayouts(ctx, "profiling", link, seed, 1, count, func(layouts []Layout) error {
		return s.each(ctx, "profiling", len(layouts), func(int) room { return s.roomFor(w) }, func(ctx context.Context, i int) error {
			ring := ring
			for _, of := range seed.Sides(w.Name, i+1) {
				ring.Calls = append(ring.Calls, worker.Call{Binary: layouts[i].Workers.Of(of), Request: req})
			}
			return s.profile(ctx, ring, i, &profiles[i])
		})
	})
}

// ProfileHeap records the allocations of both sides: a sample of those in a long run, or else all those of a few units.
func (s *Sampler) ProfileHeap(ctx context.Context, series *evidence.Series) (side.Pair[Profile], error) {
	units := max(1, min(series.Units, int(heapProfileTime/series.UnitTime())))
	req := worker.Request{Mode: worker.HeapProfile, Units: units, Warmup: units}
	if series.IsLong() {
		req = s.requestFor(series.Workload)
		req.Mode, req.MaxUnits, req.Span = worker.LongHeapProfile, series.ReachedUnits(side.Both[:]...), 0
	}
	return s.profileAlone(ctx, series.Workload, req, side.Both[:]...)
}

// ProfileLeak records what the candidate keeps in the units of its first leak count, after a warm-up of as many.
func (s *Sampler) ProfileLeak(ctx context.Context, series *evidence.Series) (Profile, error) {
	units := series.Screening.Candidate[0].Units
	req := worker.Request{Mode: worker.HeapProfile, Units: units, Warmup: units}
	if series.Kind == evidence.Benchmark {
		req.Mode = worker.Leaks // Only that looks at the heap while the benchmark's states are alive.
	}
	profiles, err := s.profileAlone(ctx, forLeakCount(series.Workload), req, side.Candidate)
	return profiles.Candidate, err
}

func (s *Sampler) profileAlone(
	ctx context.Context, w evidence.Workload, req worker.Request, sides ...side.Side,
) (profiles side.Pair[Profile], err error) {
	w.Method = ""
	err = s.each(ctx, "profiling", len(sides), func(int) room { return s.roomFor(w) }, func(ctx context.Context, i int) error {
		call := worker.Call{Binary: s.Workers.Of(sides[i]), Request: req}
		return s.profile(ctx, worker.Ring{Workload: w, Calls: []worker.Call{call}, ExtraTime: plannedTime(w)}, 0, &profiles)
	})
	return profiles, err
}

// profile runs a ring, and stores each worker's profile under its side. number keeps the files of rings apart.
func (s *Sampler) profile(ctx context.Context, ring worker.Ring, number int, into *side.Pair[Profile]) error {
	for i := range ring.Calls {
		ring.Calls[i].Request.Output = fmt.Sprintf("%s.%d.pprof", ring.Calls[i].Binary.Path, number)
	}
	replies, err := s.runRing(ctx, ring)
	for i, reply := range replies {
		req := ring.Calls[i].Request
		data, readErr := os.ReadFile(req.Output)
		if req.Mode == worker.LongHeapProfile {
			reply.Allocs = 0 // The profile only estimates the allocations, so none count as missed.
		}
		*into.At(ring.Calls[i].Binary.Side) = Profile{data, cmp.Or(reply.TotalUnits, req.Units), reply.Totals}
		err = errors.Join(err, readErr)
	}
	return err
}
