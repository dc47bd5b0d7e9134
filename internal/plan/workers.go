package plan

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/config"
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
	of       side.Side
	engine   *engine.Source
	settings evidence.BuildSettings
	// Either target builds the worker, or host the test binaries that take its place.
	target *build.Target
	host   *build.Host
	// dir has all the side's files.
	dir string
	// release, if set, removes the checkout of its host, which is elsewhere.
	release func()
	// firstLayout is the linker's seed for the first worker, or 0 for its own order.
	firstLayout int64

	subject *provenance.Subject
	// tests has how each of the host's packages' tests ended, once they have run.
	tests map[string]worker.TestRun
}

func (w *Workspace) findGo(ctx context.Context) (err error) {
	w.cache = build.OpenCache()
	w.tool, err = gotool.Find(ctx, "", w.dir)
	return err
}

func (w *Workspace) toolchain(ctx context.Context, of side.Side, defaults ...string) (build.Toolchain, error) {
	return build.NewToolchain(ctx, w.tool, slices.Concat(defaults, w.Settings.Build, w.SideBuild.Of(of)), w.dir)
}

func (w *Workspace) resolve(ctx context.Context, of side.Side, spec, checkout string) (*engine.Source, error) {
	source, err := engine.Resolve(ctx, w.tool, spec, checkout)
	if errors.Is(err, engine.ErrNoEngine) && !w.Benchmarks.On() {
		err = fmt.Errorf("%w. To judge the Go benchmarks of a module that embeds one, pass --package ./... to compare", err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", of, err)
	}
	return source, nil
}

// snapshot reads the engine that spec names, and lays out the side's build.
func (w *Workspace) snapshot(ctx context.Context, of side.Side, spec string) (b *builtSide, err error) {
	b = &builtSide{of: of}
	if b.dir, err = os.MkdirTemp(w.dir, string(of)+"-"); err != nil {
		return nil, err
	}
	// A side of a host module whose engine is not named keeps the module's own.
	if spec != "" || !w.Benchmarks.On() {
		if b.engine, err = w.resolve(ctx, of, spec, filepath.Join(b.dir, "checkout")); err != nil {
			return nil, err
		}
	}
	if w.Benchmarks.On() {
		return b, w.prepareHost(ctx, b)
	}
	tool, err := w.toolchain(ctx, of)
	if err != nil {
		return nil, err
	}
	b.settings = tool.Settings
	b.target, err = build.Snapshot(tool, b.engine, of, filepath.Join(b.dir, "build"))
	return b, err
}

// buildWorker links a side's first worker and verifies it.
func (w *Workspace) buildWorker(ctx context.Context, b *builtSide, cache *build.Cache) error {
	if b.host != nil {
		return b.compileHost(ctx)
	}
	binary, err := b.target.Link(ctx, b.firstLayout, cache)
	if err != nil {
		return err
	}
	if b.subject, err = provenance.Inspect(ctx, binary, w.Limits); err != nil {
		return err
	}
	return b.subject.CheckBuilt(b.engine.Engine, b.settings)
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
	// The two commits of a host can ask for different defaults, which is a part of what is compared.
	if err := group.Wait(); err != nil || w.Benchmarks.On() {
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

// selectAround lists a selection before its build, so that a mistake is told at once, unless only the binaries know the workloads.
func (w *Workspace) selectAround(list, build func() error) error {
	first, second := list, build
	if w.Benchmarks.On() {
		first, second = build, list
	}
	if err := first(); err != nil {
		return err
	}
	return second()
}

// buildAndSelect builds both sides, and calls list once the selection can be listed.
func (w *Workspace) buildAndSelect(
	ctx context.Context, specs side.Pair[string], selection *catalog.Selection, list func() error,
) (both side.Pair[*builtSide], err error) {
	err = w.selectAround(list, func() (err error) {
		if both, err = w.buildSides(ctx, specs); err == nil && w.Benchmarks.On() {
			selection.Benchmarks, err = w.findBenchmarks(ctx, both.Reference, both.Candidate)
		}
		return err
	})
	return both, err
}

func subjectsOf(both side.Pair[*builtSide]) side.Pair[*provenance.Subject] {
	return side.Map(both, func(b *builtSide) *provenance.Subject { return b.subject })
}

// linker makes further layouts of both sides' workers, for some workloads.
func (w *Workspace) linker(both side.Pair[*builtSide], workloads []evidence.Workload) collect.Linker {
	return func(ctx context.Context, of side.Side, number int, seed int64) (worker.Binary, error) {
		b, cache := both.Of(of), w.cache
		if number > cachedLayouts {
			cache = nil
		}
		if b.host != nil {
			return b.host.For(workloads).Link(ctx, seed, cache)
		}
		return b.target.Link(ctx, seed, cache)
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
		TestArgs: w.Benchmarks.TestArgs,
		Rule:     evidence.Rule{Version: evidence.RuleVersion},
	}
	policy.Config, _ = w.Config.Against(config.Baseline{}, evidence.Gates{})
	baseline := subjects.Candidate
	for _, of := range side.Both {
		if s := subjects.Of(of); s != nil {
			*w.sampler.Workers.At(of), *policy.Workers.At(of), baseline = s.Binary, &s.Record, s
		}
	}
	for _, workload := range workloads {
		if reason := baseline.Lacks(workload); reason != "" {
			policy.Skipped = append(policy.Skipped, evidence.Skip{Workload: workload.Name, Reason: reason})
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
	return fmt.Errorf("every selected workload would be skipped (%s: %s); select others", first.Workload, first.Reason)
}
