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

	tool   *gotool.Tool
	dir    string
	pinned bool
	// inputs identifies all that a link depends on, but for its flags.
	inputs string

	// compiling is held by go build, which may complete go.mod and go.sum.
	compiling sync.Mutex
	// relink has the linker's last arguments, once go build has run.
	relink []string
}

// Snapshot prepares, in the new folder dir, a worker for the engine as it was read.
func Snapshot(tool *gotool.Tool, e *engine.Source, of side.Side, dir string) (*Target, error) {
	return prepare(&Target{Engine: e, Side: of, tool: tool, dir: dir})
}

// Pinned prepares a worker whose build info names the engine's real folder or
// release, and which reports the digest of the engine's content.
func Pinned(tool *gotool.Tool, e *engine.Source, of side.Side, dir string) (*Target, error) {
	return prepare(&Target{Engine: e, Side: of, tool: tool, dir: dir, pinned: true})
}

func prepare(t *Target) (*Target, error) {
	files, err := t.layOut()
	if err != nil {
		return nil, err
	}
	t.inputs = fmt.Sprintf("%s %s/%s %s %s %s %q %q", t.tool.Version, runtime.GOOS, runtime.GOARCH,
		workersource.Digest(), t.Engine.Digest, t.Engine.Package, files["go.mod"], files["_engine/0/go.mod"])
	return t, files.write(t.dir)
}

// MinimalSize is the size of the least program that runs Lua on the engine: static, without symbols.
func (t *Target) MinimalSize(ctx context.Context) (int64, error) {
	out := filepath.Join(t.dir, "minimal-program")
	if err := t.goBuild(ctx, t.tool, t.Flags(0), out, "./minimal"); err != nil {
		return 0, err
	}
	info, err := os.Stat(out)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (t *Target) goBuild(ctx context.Context, tool *gotool.Tool, flags []string, out, pkg string) error {
	run := func(more ...string) error {
		_, err := tool.Run(ctx, t.dir, slices.Concat([]string{"build", "-mod=mod", "-overlay=overlay.json", "-o", out}, flags, more)...)
		return err
	}
	err := run(pkg)
	if err == nil || ctx.Err() != nil {
		return err
	}
	if t.inWorker(err) {
		err = run("-gcflags="+t.module()+"/...=-e", pkg) // All errors, so that those of the API check are among them.
	}
	return t.explain(err)
}
