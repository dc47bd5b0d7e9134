package collect

import (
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
	// profileTurnTime keeps passing the token out of sight in a profile.
	profileTurnTime = time.Millisecond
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

// ProfileCPU profiles pairs that take turns, as samples do, for about span in all on the slower side.
func (s *Sampler) ProfileCPU(
	ctx context.Context, link Linker, seed evidence.Seed, w Sized, span time.Duration,
) ([]side.Pair[Profile], error) {
	batches := max(1, int(span/profileLayouts/w.UnitTime)/w.Units)
	req := worker.Request{Mode: worker.CPUProfile, Units: w.Units, MaxUnits: batches * w.Units, Warmup: max(1, w.Units/64)}
	if w.Kind == evidence.Benchmark {
		req.Units = req.MaxUnits // Each batch would run its set-up again.
	}
	turns := w.Turns
	if w.Method == evidence.Turns {
		turns = min(max(w.Turns, int(time.Duration(req.MaxUnits)*w.UnitTime/profileTurnTime)), req.MaxUnits)
	}
	profiles := make([]side.Pair[Profile], profileLayouts)
	return profiles, s.withLayouts(ctx, "profiling", link, seed, 1, profileLayouts, func(layouts []Layout) error {
		return s.each(ctx, "profiling", len(layouts), func(ctx context.Context, i int) error {
			ring := worker.Ring{Workload: w.Workload, Turns: turns, ExtraTime: span}
			for _, of := range seed.Sides(w.Name, i+1) {
				ring.Calls = append(ring.Calls, worker.Call{Binary: layouts[i].Workers.Of(of), Request: req})
			}
			return s.profile(ctx, ring, i, &profiles[i])
		})
	})
}

// ProfileHeap records every allocation of so many units on some sides, after a warm-up of as many.
func (s *Sampler) ProfileHeap(
	ctx context.Context, w evidence.Workload, units int, sides ...side.Side,
) (profiles side.Pair[Profile], err error) {
	err = s.each(ctx, "profiling", len(sides), func(ctx context.Context, i int) error {
		call := worker.Call{Binary: s.Workers.Of(sides[i]), Request: worker.Request{
			Mode: worker.HeapProfile, Units: units, Warmup: units,
		}}
		return s.profile(ctx, worker.Ring{Workload: w, Calls: []worker.Call{call}}, 0, &profiles)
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
		*into.At(ring.Calls[i].Binary.Side) = Profile{data, max(req.Units, req.MaxUnits), reply.Totals}
		err = errors.Join(err, readErr)
	}
	return err
}
