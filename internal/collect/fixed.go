package collect

import (
	"context"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

const (
	// mostRingPairs bounds the processes and open files of one ring.
	mostRingPairs = 25
	// programMemory estimates a worker's resident code in bytes, which its peak_rss leaves out.
	programMemory = 4 << 20
)

// Fixed takes exactly the policy's number of pairs. All samples of a workload take turns in one worker.Ring, so that
// drift in the machine's speed affects them equally, or in several if memory is short. The rounds cycle through the
// layouts, which are hashed again at the end.
func (s *Sampler) Fixed(ctx context.Context, r *Recorder, layouts []Layout) error {
	policy, memory := &r.Out.Run.Policy, semaphore.NewWeighted(s.ringMemory)
	var tasks []task
	for _, series := range policy.Seed.Shuffled(0, r.activeSeries()) {
		tasks = append(tasks, s.taskOf(series, series.Workload, func(ctx context.Context) ([]evidence.Record, error) {
			return s.takeSeries(ctx, policy, series.Workload, layouts, memory)
		}))
	}
	if err := s.record(ctx, "sampling", r, tasks); err != nil {
		return err
	}
	return eachWorker(ctx, layouts, func(_ context.Context, layout *Layout, of side.Side) error {
		return layout.Workers.Of(of).Unchanged()
	})
}

func (s *Sampler) takeSeries(
	ctx context.Context, policy *evidence.Policy, w workload.Workload, layouts []Layout, memory *semaphore.Weighted,
) (records []evidence.Record, err error) {
	rounds := make([]pair, policy.Rule.Pairs)
	for i := range rounds {
		rounds[i] = pair{i + 1, layouts[i%len(layouts)]}
	}
	// Warm-ups also measure a pair's memory, so at least one runs if there are several pairs.
	var pairMemory int64
	for warmup := range max(policy.Rule.Warmups, min(len(rounds)-1, 1)) {
		samples, err := s.takePairs(ctx, policy.Seed, w, rounds[warmup%len(rounds)])
		if err != nil {
			return nil, err
		}
		for _, sample := range samples {
			pairMemory = max(pairMemory, 2*(sample.(evidence.Sample).PeakRSS+programMemory))
		}
	}

	fitting := int(min(max(s.ringMemory/max(pairMemory, 1), 1), mostRingPairs))
	rings := (len(rounds) + fitting - 1) / fitting
	for ring := range slices.Chunk(rounds, (len(rounds)+rings-1)/rings) {
		need := min(pairMemory*int64(len(ring)), s.ringMemory)
		if err := memory.Acquire(ctx, need); err != nil {
			return nil, err
		}
		samples, err := s.takePairs(ctx, policy.Seed, w, ring...)
		memory.Release(need)
		if err != nil {
			return nil, err
		}
		records = append(records, samples...)
	}
	return records, nil
}
