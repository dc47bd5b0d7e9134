package cause

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/pprof/profile"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// A Profiler has both sides do equal work under a profile.
type Profiler struct {
	Sampler *collect.Sampler
	// Packages are the import paths of the engines.
	Packages side.Pair[string]
}

// CPU profiles whole batches for about span on the slower side.
func (p Profiler) CPU(ctx context.Context, w collect.Sized, span time.Duration) (side.Pair[Profile], error) {
	batches := max(1, int(span/w.UnitTime)/w.Units)
	return p.both(ctx, w.Workload.Workload, worker.Request{Mode: worker.CPUProfile, Units: w.Units, MaxUnits: batches * w.Units, Warmup: w.Units / 64})
}

// Heap profiles every allocation of so many units, after a warm-up of as many.
func (p Profiler) Heap(ctx context.Context, w catalog.Workload, units int) (side.Pair[Profile], error) {
	return p.both(ctx, w, worker.Request{Mode: worker.HeapProfile, Units: units, Warmup: units})
}

func (p Profiler) both(ctx context.Context, w catalog.Workload, req worker.Request) (profiles side.Pair[Profile], err error) {
	err = p.Sampler.Each(ctx, "profiling", len(side.Both), func(ctx context.Context, i int) (err error) {
		*profiles.At(side.Both[i]), err = p.take(ctx, side.Both[i], w, req)
		return err
	})
	return profiles, err
}

func (p Profiler) take(ctx context.Context, of side.Side, w catalog.Workload, req worker.Request) (Profile, error) {
	req.Output = p.Sampler.Workers.Of(of).Path + ".pprof"
	reply, err := p.Sampler.Ask(ctx, of, w, req)
	if err != nil {
		return Profile{}, err
	}
	data, err := os.ReadFile(req.Output)
	if err != nil {
		return Profile{}, err
	}
	taken := Profile{Units: max(req.Units, req.MaxUnits)}
	if taken.Profile, err = profile.ParseData(data); err != nil {
		return Profile{}, fmt.Errorf("%s worker, %s: its profile is broken: %w", of, w.Name, err)
	}
	taken.neutralize(p.Packages.Of(of))
	if req.Mode == worker.CPUProfile {
		err = taken.scaleTo(reply.CPU)
	}
	return taken, err
}

// scaleTo corrects for a kernel that delivers fewer samples than were asked for.
func (p *Profile) scaleTo(cpu time.Duration) error {
	ticks := 0.0
	for _, sample := range p.Sample {
		ticks += float64(sample.Value[0])
	}
	tick := float64(cpu) / max(ticks, 1)
	p.grain = tick / float64(p.Units)
	return p.ScaleN([]float64{1, tick / float64(p.Period)})
}

// Save writes both profiles into dir as SIDE.KIND.pprof.
func Save(profiles side.Pair[Profile], dir, kind string) error {
	for _, of := range side.Both {
		file, err := os.Create(SavedPath(dir, of, kind))
		if err != nil {
			return err
		}
		if err := errors.Join(profiles.Of(of).Write(file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// SavedPath is where Save puts one profile.
func SavedPath(dir string, of side.Side, kind string) string {
	return filepath.Join(dir, fmt.Sprintf("%s.%s.pprof", of, kind))
}
