package collect

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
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

// WarmUpFor returns the number of warm-up units that keeps first-call costs out of a batch of the given size.
func WarmUpFor(units int) int { return max(1, units/64) }

// SampleRequest asks for a short sample.
func (s *Sampler) SampleRequest(units int) worker.Request {
	return worker.Request{Mode: worker.Sample, Units: units, Warmup: WarmUpFor(units), WaitClock: s.Host.WaitClock, Pin: s.Host.Pinned}
}

// RequestFor returns the request for a sample of w, short or long.
func (s *Sampler) RequestFor(w workload.Workload) worker.Request {
	if !w.IsLong() {
		req := s.SampleRequest(w.Units)
		req.Shared = w.Shared
		return req
	}
	req := s.SampleRequest(w.Long.Batch)
	req.Mode, req.MaxUnits, req.Span = worker.Long, w.Units, w.Long.Limit
	return req
}

// PlannedTime is the time that a long sample gets on top of --timeout, with a margin for a busy machine.
func PlannedTime(w workload.Workload) time.Duration {
	if !w.IsLong() {
		return 0
	}
	return 3 * max(w.Long.Limit, time.Duration(w.Units)*w.GrossUnit)
}

// CycleBytes is about how much a worker with a small heap allocates from one collection to the next.
const CycleBytes = 3 << 20

// garbageFor returns the bytes to allocate before a pair, which spreads the pairs' starts evenly over the GC cycle. From
// a fixed start, a few more bytes would add a whole collection to every short sample, or to none.
func garbageFor(round int) int {
	_, share := math.Modf(float64(round) * math.Phi)
	return int(share * CycleBytes)
}

// takePairs runs pairs as one worker.Ring, so that all their samples see the same conditions on one core.
func (s *Sampler) takePairs(
	ctx context.Context, seed evidence.Seed, w workload.Workload, pairs ...pair,
) ([]evidence.Record, error) {
	ring := s.ringOf(w, func(round int) [2]side.Side { return seed.Sides(w.Name, round) }, pairs...)
	replies, err := s.RunRing(ctx, ring)
	if err == nil && w.IsLong() {
		err = checkPrinting(ring, replies)
	}
	return recordsOf(seed, ring, replies, err, pairs...)
}

// checkPrinting rejects a long pair in which the candidate prints many more lines than the reference. A program that logs
// its errors and carries on can get much faster by failing.
func checkPrinting(ring worker.Ring, replies []worker.Reply) error {
	const leastLines, unitsPerLine = 4, 4
	var bySide side.Pair[worker.Reply]
	for i, reply := range replies {
		*bySide.At(ring.Calls[i].Binary.Side) = reply
	}
	candidate, reference := bySide.Candidate, bySide.Reference
	expected := reference.Printed.Lines * max(candidate.TotalUnits, reference.TotalUnits) / reference.TotalUnits
	if candidate.Printed.Lines-expected < max(leastLines, candidate.TotalUnits/unitsPerLine) {
		return nil
	}
	return fmt.Errorf("%s: the candidate printed %d lines in %d units and the reference %d, so it may be failing and carrying on; "+
		"mend that, or if the lines are meant, discard them while it is measured%s",
		ring.Workload.Name, candidate.Printed.Lines, candidate.TotalUnits, reference.Printed.Lines, candidate.Printed.Tail)
}

// takeSharedPairs takes a pair of each workload in the same two processes, in the first workload's order of sides.
func (s *Sampler) takeSharedPairs(
	ctx context.Context, seed evidence.Seed, list []*evidence.Series, pairs map[*evidence.Series]pair,
) []taskResult {
	order := seed.Sides(list[0].Name, pairs[list[0]].round)
	rings, results := make([]worker.Ring, len(list)), make([]taskResult, len(list))
	for i, series := range list {
		rings[i] = s.ringOf(series.Workload, func(int) [2]side.Side { return order }, pairs[series])
	}
	for i, outcome := range s.Processes.RunShared(ctx, rings) {
		err := s.blameParallelism(ctx, rings[i], outcome.Err)
		results[i].records, results[i].err = recordsOf(seed, rings[i], outcome.Replies, err, pairs[list[i]])
	}
	return results
}

// ringOf builds the ring for the pairs. order says which side goes first in each round.
func (s *Sampler) ringOf(w workload.Workload, order func(round int) [2]side.Side, pairs ...pair) worker.Ring {
	ring := worker.Ring{Workload: w, Turns: w.Turns, ExtraTime: PlannedTime(w)}
	for _, p := range pairs {
		for _, of := range order(p.round) {
			req := s.RequestFor(w)
			req.CountsLeaks = w.IsLong() && p.round == 1 && len(w.Leaks()) > 0
			if w.Staggered {
				req.Garbage = garbageFor(p.round)
			}
			if of == side.Candidate {
				req.ExtraUnits = w.ExtraUnits
			}
			ring.Calls = append(ring.Calls, worker.Call{Binary: p.layout.Workers.Of(of), Request: req})
		}
	}
	return ring
}

// recordsOf turns the outcome of a ring into samples, in the order that the seed gives.
func recordsOf(seed evidence.Seed, ring worker.Ring, replies []worker.Reply, err error, pairs ...pair) ([]evidence.Record, error) {
	w := ring.Workload
	records := make([]evidence.Record, len(replies))
	for i, reply := range replies {
		if reply.ChangesInputs && !w.Hosting.RestoreInputs {
			err = fmt.Errorf("the script %s changes its inputs in some runs only, so they would drift; "+
				"pass --fresh-state", w.Name)
		}
		p := pairs[i/2]
		order := seed.Sides(w.Name, p.round)
		sample := sampleOf(w, ring.Calls[i].Binary.Side, p.round, reply)
		sample.Layout = p.layout.Number
		if len(pairs) > 1 {
			sample.Ring = len(ring.Calls)
		}
		records[i/2*2+slices.Index(order[:], sample.Side)] = sample
	}
	return records, err
}

func sampleOf(w workload.Workload, of side.Side, round int, reply worker.Reply) evidence.Sample {
	if reply.TotalUnits > 0 {
		reply.Units, reply.Checksum = reply.TotalUnits, reply.TotalChecksum
	}
	return evidence.Sample{
		Workload: w.Name, Side: of, Round: round, Units: reply.Units, GCMode: reply.GCMode, Checksum: reply.Checksum,
		Totals: reply.Totals, Unseen: reply.Unseen, Batches: reply.Batches, Reported: reply.Reported, Left: reply.LongLeftovers,
	}
}
