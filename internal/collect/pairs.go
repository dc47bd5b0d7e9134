package collect

import (
	"context"
	"sync"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// WithRetakes adds the grounds for retaking a pair to a rule. A calm worker waits
// for a core a few per cent of its time, behind its own runtime's threads.
func WithRetakes(rule evidence.Rule) evidence.Rule {
	rule.Retakes, rule.WaitShare = 12, 0.05
	return rule
}

// A pair is one sample from each side, back to back on one lane.
type pair struct {
	series  *evidence.Series
	round   int
	workers side.Pair[worker.Binary]
}

// takePairs runs the pairs on all lanes, and records them in the order given.
// Each retake needs the consent of mayRetake.
func (s *Sampler) takePairs(ctx context.Context, phase string, out *evidence.Writer, pairs []pair, mayRetake func() bool) error {
	var mutex sync.Mutex
	finished, next := map[int][]evidence.Record{}, 0
	policy := out.Run.Policy
	return s.Each(ctx, phase, len(pairs), func(ctx context.Context, i int) error {
		records, err := s.takePair(ctx, &policy, pairs[i], mayRetake)
		if err != nil {
			return err
		}
		mutex.Lock()
		defer mutex.Unlock()
		finished[i] = records
		for ; finished[next] != nil; next++ {
			if err := out.Write(finished[next]...); err != nil {
				return err
			}
			delete(finished, next)
		}
		return nil
	})
}

// takePair gives an attempt up at its first disturbed sample. The last attempt
// counts whatever happens, so an engine that keeps its core busy is still judged.
func (s *Sampler) takePair(ctx context.Context, policy *evidence.Policy, p pair, mayRetake func() bool) (records []evidence.Record, err error) {
	w := p.series.Workload
	for attempt := 0; ; attempt++ {
		last := attempt == policy.Rule.Retakes
		var samples []evidence.Sample
		disturbed := false
		for _, of := range policy.Seed.Sides(w.Name, p.round) {
			req := timed(w.Units)
			if of == side.Candidate {
				req.ExtraUnits = w.ExtraUnits
			}
			before := s.sentinel.look()
			reply, err := s.run(ctx, p.workers.Of(of), w.Workload, req)
			if err != nil {
				return nil, err
			}
			sample := sampleOf(w.Workload, of, p.round, reply)
			sample.SlowedNS = int64(s.sentinel.lostSince(before) * float64(sample.WallNS))
			samples = append(samples, sample)
			if disturbed = !last && policy.Rule.Disturbed(sample) && mayRetake(); disturbed {
				break
			}
		}
		if !disturbed {
			return append(records, samples[0], samples[1]), nil
		}
		for _, sample := range samples {
			records = append(records, evidence.Retaken(sample))
		}
	}
}
