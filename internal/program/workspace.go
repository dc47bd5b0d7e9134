package program

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/gotool"
	"github.com/embedbench/embedbench/internal/progress"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// A Workspace is the private folder in which one command builds its programs.
type Workspace struct {
	Dir   string
	Meter *progress.Meter
	// Cache is nil until Go is called, and stays nil if the user has no cache folder.
	Cache *build.Cache

	limits worker.Limits
	tool   *gotool.Tool
	lock   *os.File
	// releases remove what the programs keep outside Dir.
	releases []func()
}

// Open makes a workspace. The limits apply to the processes that describe a program or list its workloads.
func Open(meter *progress.Meter, limits worker.Limits) (*Workspace, error) {
	dir, lock, err := makeFolder()
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder with some room", err)
	}
	return &Workspace{Dir: dir, Meter: meter, limits: limits, lock: lock}, nil
}

// Close removes the workspace. A failure is only a progress message, so that the user still gets the result.
func (w *Workspace) Close() {
	for _, release := range w.releases {
		release()
	}
	w.Cache.Trim()
	if err := removeFolder(w.Dir); err != nil {
		w.Meter.Phase(fmt.Sprintf("cannot remove the temporary folder %q; a later run will try again", w.Dir), 0)
	}
	w.Meter.Clear()
	_ = w.lock.Close()
}

// Go finds the go command, once. A command that builds nothing does not need one.
func (w *Workspace) Go(ctx context.Context) (_ *gotool.Tool, err error) {
	if w.tool == nil {
		w.Cache = build.OpenCache()
		w.tool, err = gotool.Find(ctx, "", w.Dir)
	}
	return w.tool, err
}

// Sides returns a function that builds the sides once. It reads all before compiling any, to report bad names early.
func (w *Workspace) Sides(ctx context.Context, builder Builder, versions side.Pair[Version], sides ...side.Side) Sides {
	return sync.OnceValues(func() (programs side.Pair[Program], err error) {
		for _, of := range sides {
			if *programs.At(of), err = builder.Read(ctx, w, of, versions.Of(of)); err != nil {
				return programs, err
			}
		}
		w.Meter.Phase("building workers", len(sides))
		group, ctx := errgroup.WithContext(ctx)
		for _, of := range sides {
			group.Go(func() error {
				defer w.Meter.Step()
				return programs.Of(of).Build(ctx)
			})
		}
		return programs, group.Wait()
	})
}

func (w *Workspace) newInfo(ctx context.Context, of side.Side, v Version) (p *Info, err error) {
	p = &Info{Side: of, Version: v}
	if _, err = w.Go(ctx); err == nil {
		p.Dir, err = os.MkdirTemp(w.Dir, string(of)+"-")
	}
	return p, err
}

// readEngine sets p.Engine. A commit is checked out in checkout, or under p.Dir if that is empty.
func (w *Workspace) readEngine(ctx context.Context, p *Info, checkout string) (err error) {
	p.Engine, err = engine.Resolve(ctx, w.tool, p.Version.Engine, cmp.Or(checkout, filepath.Join(p.Dir, "checkout")))
	if err != nil {
		return fmt.Errorf("%s: %w", p.Side, err)
	}
	return nil
}

// Stage copies a built worker into the workspace as name, and reads its provenance.
func (w *Workspace) Stage(ctx context.Context, of side.Side, path, name string) (*provenance.Subject, error) {
	binary, err := worker.Stage(of, path, filepath.Join(w.Dir, name))
	if err != nil {
		return nil, err
	}
	return provenance.Inspect(ctx, binary, w.limits)
}
