package collect

import (
	"context"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

const (
	coldStarts      = 15
	coldStartWarmUp = 2
	retainedSamples = 5
)

// ForAbsolute readies workloads for Absolute. Scripts run once, to learn their files.
func (s *Sampler) ForAbsolute(ctx context.Context, workloads []catalog.Workload) ([]evidence.Workload, error) {
	ready := AtScale(workloads, 1)
	return ready, s.Each(ctx, "preparing workloads", len(ready), func(ctx context.Context, i int) error {
		w := &ready[i]
		if !w.IsRetained() && w.Base != catalog.ColdStart {
			w.Units = 0
		}
		if !w.IsScript() {
			return nil
		}
		reply, err := s.Ask(ctx, side.Candidate, w.Workload, timed(1))
		w.Files = reply.Files
		w.Digest = w.Workload.Digest()
		return err
	})
}

// Absolute measures one engine. A timing workload gets one process that runs many
// batches. A retained one, which needs a clean heap, and a cold start get one process for each.
func (s *Sampler) Absolute(ctx context.Context, out *evidence.Writer) error {
	list := out.Run.Series
	return s.Each(ctx, "measuring", len(list), func(ctx context.Context, i int) error {
		w := list[i].Workload
		step, most := w.UnitRange()
		req, first, last := worker.Request{Mode: worker.Batches, Units: step, MaxUnits: most}, 1, 1
		if w.IsRetained() {
			req, last = timed(w.Units), retainedSamples
		} else if w.Base == catalog.ColdStart {
			req, first, last = worker.Request{Mode: worker.ColdStart, Units: 1}, 1-coldStartWarmUp, coldStarts
		}
		for round := first; round <= last; round++ {
			reply, err := s.Ask(ctx, side.Candidate, w.Workload, req)
			if err != nil {
				return err
			}
			if req.Mode == worker.ColdStart {
				reply.WallNS = reply.FirstResultAt - reply.Started.UnixNano()
			}
			if round >= 1 {
				if err := out.Write(sampleOf(w.Workload, side.Candidate, round, reply)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
