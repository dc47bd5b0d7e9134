package collect

import (
	"context"
	"fmt"
	"math"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// A Layout is one link of each side's worker.
type Layout struct {
	// Number counts from 1.
	Number  int
	Workers side.Pair[worker.Binary]
}

// A pair is one round of a workload: a sample from each side, on one layout.
type pair struct {
	round  int
	layout Layout
}

// sampleRequest asks for a sample, with a short warm-up for first-call costs.
func (s *Sampler) sampleRequest(units int) worker.Request {
	return worker.Request{Mode: worker.Sample, Units: units, Warmup: max(1, units/64), WaitClock: s.Host.WaitClock}
}

// cycleBytes is about how much a worker with a small heap allocates from one collection to the next.
const cycleBytes = 3 << 20

// garbageFor spreads the starts of a workload's pairs evenly over the collector's cycle. A short sample spans
// a collection or two. From a fixed start, a few more bytes would add a whole one in every pair, or in none.
func garbageFor(round int) int {
	_, share := math.Modf(float64(round) * math.Phi)
	return int(share * cycleBytes)
}

// takePairs runs pairs as one ring, so that all their samples get the same moments of
// one core. compare, bisect and calibrate pass one pair, and qualify as many as fit.
func (s *Sampler) takePairs(
	ctx context.Context, seed evidence.Seed, w evidence.Workload, pairs ...pair,
) ([]evidence.Record, error) {
	ring := worker.Ring{Workload: w, Turns: w.Turns}
	for _, p := range pairs {
		for _, of := range seed.Sides(w.Name, p.round) {
			req := s.sampleRequest(w.Units)
			if w.Staggered {
				req.Garbage = garbageFor(p.round)
			}
			if of == side.Candidate {
				req.ExtraUnits = w.ExtraUnits
			}
			ring.Calls = append(ring.Calls, worker.Call{Binary: p.layout.Workers.Of(of), Request: req})
		}
	}
	replies, err := s.runRing(ctx, ring)
	records := make([]evidence.Record, len(replies))
	for i, reply := range replies {
		if reply.ChangesInputs && !w.Hosting.RestoreInputs {
			err = fmt.Errorf("the script %s changes its inputs in some runs only, so they would drift; "+
				"pass --fresh-state", w.Name)
		}
		p := pairs[i/2]
		sample := sampleOf(w, ring.Calls[i].Binary.Side, p.round, reply)
		sample.Layout = p.layout.Number
		if len(pairs) > 1 {
			sample.Ring = len(ring.Calls)
		}
		records[i] = sample
	}
	return records, err
}

func sampleOf(w evidence.Workload, of side.Side, round int, reply worker.Reply) evidence.Sample {
	return evidence.Sample{
		Workload: w.Name, Side: of, Round: round, Units: reply.Units, GCMode: reply.GCMode, Checksum: reply.Checksum,
		Totals: reply.Totals, Batches: reply.Batches, Reported: reply.Reported,
	}
}
