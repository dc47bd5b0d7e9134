// Package profiling takes the CPU and heap profiles of both sides, in which package cause finds the costly functions.
package profiling

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/cause"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

const (
	// profileLayouts is how many pairs a CPU profile is spread over. A layout shifts cost between functions, so a single
	// pair would show false causes.
	profileLayouts = 15
	// longProfileLayouts replaces profileLayouts for long samples.
	longProfileLayouts = 3
	// profileTurnTime is a turn long enough that switching between workers does not show in a profile.
	profileTurnTime = time.Millisecond
	// heapProfileTime is how much work to profile, as timed without profiling, which is many times slower.
	heapProfileTime = 10 * time.Millisecond
)

// A Profiler runs workers as its Sampler does, with a profiler on.
type Profiler struct{ *collect.Sampler }

// CPUProfiles are the CPU profiles of pairs.
type CPUProfiles struct {
	// Intervals cover the timed units. Processes add set-up, if that was profiled, and are otherwise the same.
	Intervals, Processes []side.Pair[cause.Profile]
}

// CPU takes CPU profiles of pairs. Short samples are lengthened to total about span on the slower side.
// If extraSetUp is not 0, it profiles set-up too, often enough for that extra time to total about a third of span.
func (s Profiler) CPU(
	ctx context.Context, link collect.Linker, p *evidence.Policy, series *evidence.Series, span, extraSetUp time.Duration,
) (CPUProfiles, error) {
	w, unit, count := series.Workload, series.UnitTime(), profileLayouts
	req := s.RequestFor(w)
	req.Mode, req.Shared, req.Span = worker.CPUProfile, false, 0
	req.MaxUnits = max(1, int(span/profileLayouts/unit)/w.Units) * w.Units
	if w.IsLong() {
		req.MaxUnits, count = series.ReachedUnits(side.Both[:]...), longProfileLayouts
	}
	ring := worker.Ring{Workload: w, Turns: w.Turns, ExtraTime: span + collect.PlannedTime(w)}
	if w.Method == workload.Turns {
		ring.Turns = min(max(2, int(time.Duration(req.MaxUnits)*unit/profileTurnTime)), req.MaxUnits)
	}
	profiles := CPUProfiles{make([]side.Pair[cause.Profile], count), make([]side.Pair[cause.Profile], count)}
	return profiles, s.WithLayouts(ctx, "profiling", link, p.Seed, 1, count, func(layouts []collect.Layout) error {
		workloadOf := func(int) workload.Workload { return w }
		return s.Each(ctx, "profiling", len(layouts), workloadOf, func(ctx context.Context, i int) error {
			ring := ring
			for _, of := range p.Seed.Sides(w.Name, i+1) {
				ring.Calls = append(ring.Calls, worker.Call{Binary: layouts[i].Workers.Of(of), Request: req})
			}
			err := s.profile(ctx, p, ring, i, &profiles.Intervals[i])
			profiles.Processes[i] = profiles.Intervals[i]
			if err != nil || extraSetUp == 0 {
				return err
			}
			repeats := min(1+int(span/3/extraSetUp)/count, mostSetUps)
			setUp, err := s.profileSetUp(ctx, p, w, layouts[i], repeats)
			for _, of := range side.Both {
				*profiles.Processes[i].At(of) = profiles.Intervals[i].Of(of).WithSetUp(setUp.Of(of))
			}
			return err
		})
	})
}

// Heap profiles both sides' allocations: sampled for a long series, or else all those of a few units.
func (s Profiler) Heap(ctx context.Context, p *evidence.Policy, series *evidence.Series) (side.Pair[cause.Profile], error) {
	units := max(1, min(series.Units, int(heapProfileTime/series.UnitTime())))
	req := worker.Request{Mode: worker.HeapProfile, Units: units, Warmup: units}
	if series.IsLong() {
		req = s.RequestFor(series.Workload)
		req.Mode, req.MaxUnits, req.Span = worker.LongHeapProfile, series.ReachedUnits(side.Both[:]...), 0
	}
	return s.profileAlone(ctx, p, series.Workload, req, side.Both[:]...)
}

// Leak records what the candidate keeps in the units of its first leak count, after a warm-up of as many.
func (s Profiler) Leak(ctx context.Context, p *evidence.Policy, series *evidence.Series) (cause.Profile, error) {
	units := series.Screening.Candidate[0].Units
	req := worker.Request{Mode: worker.HeapProfile, Units: units, Warmup: units}
	if catalog.RecipeOf(series.Workload).GoCode {
		req.Mode = worker.Leaks // Only this mode reads the heap while the benchmark's states are alive.
	}
	profiles, err := s.profileAlone(ctx, p, collect.ForLeakCount(series.Workload), req, side.Candidate)
	return profiles.Candidate, err
}

func (s Profiler) profileAlone(
	ctx context.Context, p *evidence.Policy, w workload.Workload, req worker.Request, sides ...side.Side,
) (profiles side.Pair[cause.Profile], err error) {
	w.Method = ""
	workloadOf := func(int) workload.Workload { return w }
	err = s.Each(ctx, "profiling", len(sides), workloadOf, func(ctx context.Context, i int) error {
		return s.profile(ctx, p, alone(w, s.Workers.Of(sides[i]), req), 0, &profiles)
	})
	return profiles, err
}

// A recording is a worker's reply, and the profile that it wrote.
type recording struct {
	worker.Reply
	data []byte
}

// record runs a ring, and returns a recording for each call. number keeps the files of rings apart.
func (s Profiler) record(ctx context.Context, ring worker.Ring, number int) ([]recording, error) {
	for i := range ring.Calls {
		ring.Calls[i].Request.Output = fmt.Sprintf("%s.%d.pprof", ring.Calls[i].Binary.Path, number)
	}
	replies, err := s.RunRing(ctx, ring)
	recordings := make([]recording, len(ring.Calls))
	for i, reply := range replies {
		data, unreadable := os.ReadFile(ring.Calls[i].Request.Output)
		recordings[i], err = recording{reply, data}, cmp.Or(err, unreadable)
	}
	return recordings, err
}

// alone is the ring of one worker.
func alone(w workload.Workload, binary worker.Binary, req worker.Request) worker.Ring {
	w.Method = ""
	return worker.Ring{Workload: w, Calls: []worker.Call{{Binary: binary, Request: req}}, ExtraTime: collect.PlannedTime(w)}
}

// profile runs a ring, and stores each worker's profile under its side.
func (s Profiler) profile(ctx context.Context, p *evidence.Policy, ring worker.Ring, number int, into *side.Pair[cause.Profile]) error {
	recordings, err := s.record(ctx, ring, number)
	for i, reply := range recordings {
		req, of := ring.Calls[i].Request, ring.Calls[i].Binary.Side
		if req.Mode == worker.LongHeapProfile {
			reply.Allocs = 0 // The profile only estimates the allocations, so none count as missed.
		}
		parsed, broken := cause.Parse(reply.data, p.Workers.Of(of), cmp.Or(reply.TotalUnits, req.Units), reply.Totals)
		*into.At(of), err = parsed, cmp.Or(err, broken)
	}
	return err
}
