package collect

import (
	"context"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/system"
)

// Fixed takes the policy's exact number of pairs, one at a time: a second pair would
// add to the noise that the guard measures. Each workload's come in a row, so that
// a machine's slow drift does not count as their noise.
func (s *Sampler) Fixed(ctx context.Context, out *evidence.Writer) error {
	rule, lane := out.Run.Policy.Rule, s.lanes[0]
	// A median shrugs off one slow sample, but the noise guard does not.
	if len(lane) == 1 {
		watching, stop := context.WithCancel(ctx)
		defer stop()
		s.sentinel = &sentinel{}
		go s.sentinel.watch(watching, lane)
	}
	pairs := len(out.Run.Series) * (rule.Warmups + rule.Pairs)
	// On a busy machine, retakes may at most about double the run.
	retakesLeft := pairs + rule.Retakes
	mayRetake := func() bool {
		retakesLeft--
		return retakesLeft >= 0
	}
	s.Meter.Phase("sampling", pairs)
	return system.OnCPUs(lane, func() error {
		for _, series := range out.Run.Shuffled(0, out.Run.Series) {
			if err := s.takeSeries(ctx, out, series, mayRetake); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Sampler) takeSeries(ctx context.Context, out *evidence.Writer, series *evidence.Series, mayRetake func() bool) error {
	workers, err := s.quickestFiles(ctx, series.Workload)
	if err != nil {
		return err
	}
	policy := &out.Run.Policy
	for round := 1 - policy.Rule.Warmups; round <= policy.Rule.Pairs; round++ {
		warmUp := round < 1
		records, err := s.takePair(ctx, policy, pair{series, round, workers}, func() bool { return !warmUp && mayRetake() })
		if err == nil && !warmUp {
			err = out.Write(records...)
		}
		if err != nil {
			return err
		}
		s.Meter.Step()
	}
	return nil
}
