package collect

import (
	"context"
	"errors"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// A Linker links one side's worker for a numbered layout, with the given linker seed. The caller removes the file.
type Linker func(ctx context.Context, of side.Side, number int, seed int64) (worker.Binary, error)

// Link makes the layouts first to last, on all CPUs. With a nil link, each is the sampler's own workers.
func (s *Sampler) Link(ctx context.Context, phase string, link Linker, seed evidence.Seed, first, last int) ([]Layout, error) {
	layouts := make([]Layout, last-first+1)
	for i := range layouts {
		layouts[i] = Layout{first + i, s.Workers}
	}
	if link == nil || len(layouts) == 0 {
		return layouts, nil
	}
	s.Meter.Phase(phase, 2*len(layouts))
	return layouts, eachWorker(ctx, layouts, func(ctx context.Context, layout *Layout, of side.Side) (err error) {
		defer s.Meter.Step()
		*layout.Workers.At(of), err = link(ctx, of, layout.Number, seed.Layout(of, layout.Number))
		return err
	})
}

// WithLayouts links layouts, calls use, then verifies and removes them. Linking never overlaps with sampling.
func (s *Sampler) WithLayouts(
	ctx context.Context, phase string, link Linker, seed evidence.Seed, first, last int, use func([]Layout) error,
) error {
	layouts, err := s.Link(ctx, phase, link, seed, first, last)
	if err != nil {
		return err
	}
	if err := use(layouts); err != nil || link == nil {
		return err
	}
	return eachWorker(ctx, layouts, func(_ context.Context, layout *Layout, of side.Side) error {
		return errors.Join(layout.Workers.Of(of).Unchanged(), os.RemoveAll(layout.Workers.Of(of).Path))
	})
}

// eachWorker calls do for both sides of every layout, in parallel.
func eachWorker(ctx context.Context, layouts []Layout, do func(context.Context, *Layout, side.Side) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range layouts {
		for _, of := range side.Both {
			group.Go(func() error { return do(ctx, &layouts[i], of) })
		}
	}
	return group.Wait()
}
