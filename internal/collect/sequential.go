package collect

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

const (
	// DefaultMaxTime is the limit on sampling, unless the first rounds took over a third of it.
	DefaultMaxTime = time.Minute
	// MostPairs bounds a workload's pairs, whatever the time.
	MostPairs = 2000
)

// A Linker makes one side's worker with the layout of a round.
type Linker func(ctx context.Context, of side.Side, round int, seed int64) (worker.Binary, error)

// Sequential takes the least pairs of every workload, and then a round at a time
// of those that are undecided, until none is or the time is up.
func (s *Sampler) Sequential(ctx context.Context, out *evidence.Writer, link Linker) error {
	// The clock starts with the first sample, so a cold cache leaves as much time as a warm one.
	policy, start := &out.Run.Policy, sync.OnceValue(time.Now)
	maxTime := cmp.Or(policy.Rule.MaxTime, DefaultMaxTime)
	inTime := func() bool { return time.Since(start()) <= maxTime }
	open := slices.Clone(out.Run.Series)
	for first, last := 1, policy.Rule.Pairs; len(open) > 0 && last <= MostPairs; first, last = last+1, last+1 {
		if err := s.takeRounds(ctx, out, link, open, first, last, inTime); err != nil {
			return err
		}
		if first == 1 && policy.Rule.MaxTime == 0 {
			maxTime = max(maxTime, 3*time.Since(start()))
		}
		// With very many cells, the least pairs are too few for even a plain regression to show.
		if !inTime() && gate.CanFail(policy.Rule, last) {
			break
		}
		open = slices.DeleteFunc(open, func(series *evidence.Series) bool { return gate.Decided(policy, series, last) })
	}
	return nil
}

// takeRounds links first and samples after, so that no link runs beside a sample.
func (s *Sampler) takeRounds(ctx context.Context, out *evidence.Writer, link Linker, open []*evidence.Series, first, last int, inTime func() bool) error {
	linking, sampling := "linking layouts", "sampling"
	if first > 1 {
		linking, sampling = "sampling undecided workloads", "sampling undecided workloads"
	}
	rounds := slices.Repeat([]side.Pair[worker.Binary]{s.Workers}, last-first+1)
	fresh := out.Run.Policy.Rule.FreshLayouts
	if fresh {
		s.Meter.Phase(linking, 2*len(rounds))
		if err := s.linkRounds(ctx, out, link, first, rounds); err != nil {
			return err
		}
	}
	var pairs []pair
	for i, workers := range rounds {
		for _, series := range out.Run.Shuffled(first+i, open) {
			pairs = append(pairs, pair{series: series, round: first + i, workers: workers})
		}
	}
	inTime() // Starts the clock.
	if err := s.takePairs(ctx, sampling, out, pairs, inTime); err != nil || !fresh {
		return err
	}
	for _, workers := range rounds {
		for _, of := range side.Both {
			if err := errors.Join(workers.Of(of).Unchanged(), os.Remove(workers.Of(of).Path)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Sampler) linkRounds(ctx context.Context, out *evidence.Writer, link Linker, first int, rounds []side.Pair[worker.Binary]) error {
	seed := out.Run.Policy.Seed
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range rounds {
		for _, of := range side.Both {
			group.Go(func() (err error) {
				defer s.Meter.Step()
				*rounds[i].At(of), err = link(ctx, of, first+i, seed.Layout(of, first+i))
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var records []evidence.Record
	for i, workers := range rounds {
		for _, of := range side.Both {
			records = append(records, evidence.Layout{Round: first + i, Side: of, Seed: seed.Layout(of, first+i), SHA256: workers.Of(of).SHA256})
		}
	}
	return out.Write(records...)
}
