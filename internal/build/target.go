package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/gotool"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workersource"
)

// A Target is one side's worker, ready to be linked any number of times.
type Target struct {
	// Engine is what the worker links.
	Engine *engine.Source
	Side   side.Side

	tool   Toolchain
	dir    string
	pinned bool
	// unoptimized turns optimization off for the engine and the workloads, to build an untimed worker faster.
	unoptimized bool
	// inputs is the cache key for everything that a link depends on, except its flags.
	inputs string

	// compiling is held while go build runs, because it may write to go.mod and go.sum.
	compiling sync.Mutex
	// relinker is set once go build has run.
	relinker *gotool.Relinker
}

// Snapshot prepares, in the new folder dir, a worker for the engine as it was read.
func Snapshot(tool Toolchain, e *engine.Source, of side.Side, dir string) (*Target, error) {
	return prepare(&Target{Engine: e, Side: of, tool: tool, dir: dir})
}

// Pinned prepares a worker whose build info names the engine's real folder or
// release, and which reports the digest of the engine's content.
func Pinned(tool Toolchain, e *engine.Source, of side.Side, dir string) (*Target, error) {
	return prepare(&Target{Engine: e, Side: of, tool: tool, dir: dir, pinned: true})
}

func prepare(t *Target) (*Target, error) {
	files, err := t.layOut()
	if err != nil {
		return nil, err
	}
	t.inputs = fmt.Sprintf("%s %s/%s %#v %s %s %s %q %q", t.tool.Version, runtime.GOOS, runtime.GOARCH,
		t.tool.Settings.Portable(),
		workersource.Digest(), t.Engine.Digest, t.Engine.Package, files["go.mod"], files["_engine/0/go.mod"])
	return t, files.write(t.dir)
}

// MinimalSize returns the size in bytes of the smallest program that runs Lua on the engine, static and stripped.
func (t *Target) MinimalSize(ctx context.Context) (int64, error) {
	out := filepath.Join(t.dir, "minimal-program")
	if _, err := t.goBuild(ctx, 0, out, "./minimal"); err != nil {
		return 0, err
	}
	info, err := os.Stat(out)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (t *Target) goBuild(ctx context.Context, layout int64, out, pkg string) (*gotool.Relinker, error) {
	args := append([]string{"-mod=mod", "-overlay=overlay.json", "-o", out}, t.Flags(layout)...)
	work, err := os.MkdirTemp(t.dir, "_work-")
	if err != nil {
		return nil, err
	}
	relinker, err := t.tool.Compile(ctx, t.dir, work, "build", append(args, pkg)...)
	if err == nil || ctx.Err() != nil {
		return relinker, err
	}
	if t.failedInWorkloads(err) {
		// Build again with -e, which lifts the limit of ten errors, so that those of the API check show.
		_, err = t.tool.Run(ctx, t.dir,
			slices.Concat([]string{"build"}, args, []string{"-gcflags=" + t.module() + "/...=-e", pkg})...)
	}
	return nil, t.explain(err)
}
