package program

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/change"
	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// Worker is the Builder of the built-in worker, which runs the built-in workloads and the user's scripts.
type Worker struct {
	// Checkouts, if set, are the folders to check commits out in, and select builds for qualify, whose build info names
	// each engine's real folder or release. Layouts are the linker seeds of the first binaries.
	Checkouts side.Pair[string]
	Layouts   side.Pair[int64]
}

// Select needs no binary, as the catalog knows the workloads.
func (Worker) Select(_ context.Context, selection catalog.Selection, _ Sides) (catalog.Selected, error) {
	return selection.Select()
}

// IsHost is false: a worker has no host module.
func (Worker) IsHost(context.Context, string) (bool, error) { return false, nil }

// Read reads the engine into memory, so that no later edit reaches the build.
func (b Worker) Read(ctx context.Context, w *Workspace, of side.Side, v Version) (Program, error) {
	info, err := w.newInfo(ctx, of, v)
	if err == nil {
		err = w.readEngine(ctx, info, b.Checkouts.Of(of))
	}
	if errors.Is(err, engine.ErrNoEngine) {
		err = fmt.Errorf("%w. To judge the Go benchmarks of a module that embeds one, pass --package ./... to compare", err)
	}
	if err != nil {
		return nil, err
	}
	tool, err := build.NewToolchain(ctx, w.tool, v.Build, w.Dir)
	if err != nil {
		return nil, err
	}
	p, prepare := &linkedWorker{Info: info, limits: w.limits, cache: w.Cache, firstLayout: b.Layouts.Of(of)}, build.Snapshot
	if b.Checkouts.Of(of) != "" {
		p.cache, prepare = nil, build.Pinned
	}
	if p.target, err = prepare(tool, p.Engine, of, filepath.Join(p.Dir, "build")); err != nil {
		return nil, fmt.Errorf("%s: %w", of, err)
	}
	p.Settings, p.Flags = tool.Settings, p.target.Flags(p.firstLayout)
	return p, nil
}

type linkedWorker struct {
	*Info
	target *build.Target
	limits worker.Limits
	cache  *build.Cache
	// firstLayout is the linker's seed for the first binary, or 0 for the linker's own order.
	firstLayout int64
}

func (p *linkedWorker) Build(ctx context.Context) error {
	binary, err := p.target.Link(ctx, p.firstLayout, p.cache)
	if err != nil {
		return err
	}
	if p.Subject, err = provenance.Inspect(ctx, binary, p.limits); err != nil {
		return err
	}
	return p.Subject.CheckBuilt(p.Engine.Engine, p.Settings)
}

func (p *linkedWorker) Check(_ context.Context, reference Program) (*evidence.Tests, error) {
	return nil, provenance.CheckAlike(Subjects(side.Pair[Program]{Candidate: p, Reference: reference}))
}

func (p *linkedWorker) Link(ctx context.Context, _ []workload.Workload, seed int64, cache *build.Cache) (worker.Binary, error) {
	return p.target.Link(ctx, seed, cache)
}

func (p *linkedWorker) Coverage(ctx context.Context, code *change.Code) (worker.Binary, error) {
	return p.target.Coverage(ctx, code, p.cache)
}

func (p *linkedWorker) MinimalSize(ctx context.Context) (int64, error) {
	return p.target.MinimalSize(ctx)
}

// Ready is the Builder for a worker that is already built. Without its source it can be measured, but not compared.
type Ready struct {
	Worker
	Path string
}

// Read copies the worker, unverified.
func (b Ready) Read(ctx context.Context, w *Workspace, of side.Side, _ Version) (Program, error) {
	subject, err := w.Stage(ctx, of, b.Path, string(of))
	return readyWorker{&Info{Side: of, Subject: subject}}, err
}

type readyWorker struct{ *Info }

func (readyWorker) Build(context.Context) error { return nil }

func (readyWorker) Check(context.Context, Program) (*evidence.Tests, error) {
	return nil, errors.ErrUnsupported
}

func (readyWorker) Link(context.Context, []workload.Workload, int64, *build.Cache) (worker.Binary, error) {
	return worker.Binary{}, errors.ErrUnsupported
}

func (readyWorker) Coverage(context.Context, *change.Code) (worker.Binary, error) {
	return worker.Binary{}, errors.ErrUnsupported
}
