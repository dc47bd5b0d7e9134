// Package plan has one plan for each command, all over the same pipeline:
// engine, build, collect, evidence, gate.
package plan

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gotool"
	"github.com/embedbench/embedbench/internal/progress"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/schedule"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// Settings are what every plan shares.
type Settings struct {
	// Runner is embedbench's own version.
	Runner string
	Meter  *progress.Meter
	Limits worker.Limits
	Jobs   int
	Seed   schedule.Seed
}

// A Workspace is the private folder and the cores of one command.
type Workspace struct {
	Settings
	dir     string
	sampler *collect.Sampler
	// tool and cache are nil until a plan needs to build.
	tool  *gotool.Tool
	cache *build.Cache
}

// Within runs a plan in a new workspace, and leaves nothing of it behind.
func Within[T any](settings Settings, run func(*Workspace) (T, error)) (result T, err error) {
	w := &Workspace{Settings: settings}
	if w.sampler, err = collect.NewSampler(settings.Limits, settings.Jobs, settings.Meter); err != nil {
		return result, err
	}
	temporary, err := filepath.Abs(os.TempDir())
	if err == nil {
		temporary, err = filepath.EvalSymlinks(temporary)
	}
	if err == nil {
		w.dir, err = os.MkdirTemp(temporary, "embedbench-")
	}
	if err != nil {
		return result, fmt.Errorf("%w; set TMPDIR to a folder with some room", err)
	}
	defer func() {
		w.Meter.Clear()
		w.cache.Trim()
		err = errors.Join(err, os.RemoveAll(w.dir))
	}()
	return run(w)
}

func (w *Workspace) findGo(ctx context.Context) (err error) {
	w.cache = build.OpenCache()
	w.tool, err = gotool.Find(ctx, w.dir)
	return err
}

// A contender is an engine with its first worker built and verified.
type contender struct {
	*build.Target
	subject *provenance.Subject
	dir     string
}

func (w *Workspace) resolve(ctx context.Context, of side.Side, spec, checkout string) (*engine.Engine, error) {
	e, err := engine.Resolve(ctx, w.tool, spec, checkout)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", of, err)
	}
	return e, nil
}

func (w *Workspace) snapshot(ctx context.Context, of side.Side, spec string) (*contender, error) {
	dir, err := os.MkdirTemp(w.dir, string(of)+"-")
	if err != nil {
		return nil, err
	}
	e, err := w.resolve(ctx, of, spec, filepath.Join(dir, "checkout"))
	if err != nil {
		return nil, err
	}
	target, err := build.Snapshot(w.tool, e, of, filepath.Join(dir, "build"))
	return &contender{Target: target, dir: dir}, err
}

// admit links a contender's first worker and checks it.
func (w *Workspace) admit(ctx context.Context, c *contender, cache *build.Cache) error {
	binary, err := c.Link(ctx, 0, cache)
	if err != nil {
		return err
	}
	if c.subject, err = provenance.Inspect(ctx, binary, w.Limits); err != nil {
		return err
	}
	return c.subject.CheckBuilt(c.Engine.Identity)
}

// contenders reads both engines before it builds either, so that a wrong name is told at once.
func (w *Workspace) contenders(ctx context.Context, specs side.Pair[string]) (both side.Pair[*contender], err error) {
	if err := w.findGo(ctx); err != nil {
		return both, err
	}
	for _, of := range side.Both {
		if *both.At(of), err = w.snapshot(ctx, of, specs.Of(of)); err != nil {
			return both, err
		}
	}
	return both, w.admitBoth(ctx, both, w.cache)
}

func (w *Workspace) admitBoth(ctx context.Context, both side.Pair[*contender], cache *build.Cache) error {
	w.Meter.Phase("building workers", len(side.Both))
	group, ctx := errgroup.WithContext(ctx)
	for _, of := range side.Both {
		group.Go(func() error {
			defer w.Meter.Step()
			return w.admit(ctx, both.Of(of), cache)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return provenance.CheckAlike(subjectsOf(both))
}

func subjectsOf(both side.Pair[*contender]) side.Pair[*provenance.Subject] {
	return side.Map(both, func(c *contender) *provenance.Subject { return c.subject })
}

// enter makes the subjects the sampler's workers. It returns the start of their
// policy, and those of the workloads that they can run.
func (w *Workspace) enter(subjects side.Pair[*provenance.Subject], workloads []catalog.Workload) (policy evidence.Policy, runnable []catalog.Workload, err error) {
	policy = evidence.Policy{
		Schema: evidence.Schema, SuiteProtocol: catalog.SuiteProtocol, Runner: w.Runner,
		Started: time.Now().UTC().Truncate(time.Second), Host: w.sampler.Host(), Seed: w.Seed, Scale: 1,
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
			return policy, nil, fmt.Errorf("the candidate has no %s, which the reference has and %s needs; restore it, or leave the workload out with --suite or --filter", missing, workload.Name)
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
