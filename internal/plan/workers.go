package plan

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gotool"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// cachedLayouts keeps one long run from pushing everything else out of the cache.
const cachedLayouts = 32

// A builtSide is one side's engine, and once that is built and verified, its first worker.
type builtSide struct {
	*build.Target
	subject *provenance.Subject
	// dir has all the side's files.
	dir string
	// firstLayout is the linker's seed for the first worker, or 0 for its own order.
	firstLayout int64
}

func (w *Workspace) findGo(ctx context.Context) (err error) {
	w.cache = build.OpenCache()
	w.tool, err = gotool.Find(ctx, w.dir)
	return err
}

func (w *Workspace) resolve(ctx context.Context, of side.Side, spec, checkout string) (*engine.Source, error) {
	source, err := engine.Resolve(ctx, w.tool, spec, checkout)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", of, err)
	}
	return source, nil
}

// snapshot reads the engine that spec names, and lays out its worker's build.
func (w *Workspace) snapshot(ctx context.Context, of side.Side, spec string) (*builtSide, error) {
	dir, err := os.MkdirTemp(w.dir, string(of)+"-")
	if err != nil {
		return nil, err
	}
	source, err := w.resolve(ctx, of, spec, filepath.Join(dir, "checkout"))
	if err != nil {
		return nil, err
	}
	target, err := build.Snapshot(w.tool, source, of, filepath.Join(dir, "build"))
	return &builtSide{Target: target, dir: dir}, err
}

// buildWorker links a side's first worker and verifies it.
func (w *Workspace) buildWorker(ctx context.Context, b *builtSide, cache *build.Cache) error {
	binary, err := b.Link(ctx, b.firstLayout, cache)
	if err != nil {
		return err
	}
	if b.subject, err = provenance.Inspect(ctx, binary, w.Limits); err != nil {
		return err
	}
	return b.subject.CheckBuilt(b.Engine.Engine)
}

func (w *Workspace) buildWorkers(ctx context.Context, both side.Pair[*builtSide], cache *build.Cache) error {
	w.Meter.Phase("building workers", len(side.Both))
	group, ctx := errgroup.WithContext(ctx)
	for _, of := range side.Both {
		group.Go(func() error {
			defer w.Meter.Step()
			return w.buildWorker(ctx, both.Of(of), cache)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return provenance.CheckAlike(subjectsOf(both))
}

// buildSides reads both engines before it builds either, so that a wrong name is told at once.
func (w *Workspace) buildSides(ctx context.Context, specs side.Pair[string]) (both side.Pair[*builtSide], err error) {
	if err := w.findGo(ctx); err != nil {
		return both, err
	}
	for _, of := range side.Both {
		if *both.At(of), err = w.snapshot(ctx, of, specs.Of(of)); err != nil {
			return both, err
		}
	}
	return both, w.buildWorkers(ctx, both, w.cache)
}

func subjectsOf(both side.Pair[*builtSide]) side.Pair[*provenance.Subject] {
	return side.Map(both, func(b *builtSide) *provenance.Subject { return b.subject })
}

// linker makes further layouts of both sides' workers.
func (w *Workspace) linker(both side.Pair[*builtSide]) collect.Linker {
	return func(ctx context.Context, of side.Side, number int, seed int64) (worker.Binary, error) {
		if number > cachedLayouts {
			return both.Of(of).Link(ctx, seed, nil)
		}
		return both.Of(of).Link(ctx, seed, w.cache)
	}
}

// stage takes a private copy of a ready worker under a name, and asks it what it is.
func (w *Workspace) stage(ctx context.Context, of side.Side, path, name string) (*provenance.Subject, error) {
	binary, err := worker.Stage(of, path, filepath.Join(w.dir, name))
	if err != nil {
		return nil, err
	}
	return provenance.Inspect(ctx, binary, w.Limits)
}

// startPolicy makes the subjects the sampler's workers. It returns the start of their
// policy, and those of the workloads that they can run.
func (w *Workspace) startPolicy(subjects side.Pair[*provenance.Subject], workloads []evidence.Workload) (
	policy evidence.Policy, runnable []evidence.Workload, err error,
) {
	policy = evidence.Policy{
		Schema: evidence.Schema, SuiteProtocol: evidence.SuiteProtocol, Runner: w.Runner,
		Started: time.Now().UTC().Truncate(time.Second), Host: w.sampler.Host, Seed: w.Seed, Scale: 1,
		Rule: evidence.Rule{Version: evidence.RuleVersion},
	}
	baseline := subjects.Candidate
	for _, of := range side.Both {
		if s := subjects.Of(of); s != nil {
			*w.sampler.Workers.At(of), *policy.Workers.At(of), baseline = s.Binary, &s.Record, s
		}
	}
	for _, workload := range workloads {
		if missing := baseline.Missing(workload); missing != "" {
			policy.Skipped = append(policy.Skipped, evidence.Skip{Workload: workload.Name, Reason: "no " + missing})
		} else if missing := subjects.Candidate.Missing(workload); missing != "" {
			return policy, nil, fmt.Errorf("the candidate has no %s, which the reference has and %s needs; "+
				"restore it, or leave the workload out with --suite or --filter", missing, workload.Name)
		} else {
			runnable = append(runnable, workload)
		}
	}
	return policy, runnable, nil
}

func nothingRunnable(policy evidence.Policy) error {
	first := policy.Skipped[0]
	return fmt.Errorf("every selected workload would be skipped (%s: the engine has %s); select others", first.Workload, first.Reason)
}
