package build

import (
	"context"
	"crypto/sha256"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/gotool"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workersource"
)

// A Target is one side's worker, ready to be linked any number of times.
type Target struct {
	Engine *engine.Engine
	Side   side.Side

	tool   *gotool.Tool
	dir    string
	pinned bool
	// inputs identifies all that a link depends on, but for its flags.
	inputs string

	// The first build runs alone, because it may complete go.mod and go.sum.
	first    sync.Mutex
	compiled bool
}

// Snapshot prepares, in the new folder dir, a worker for the engine as it was read.
func Snapshot(tool *gotool.Tool, e *engine.Engine, of side.Side, dir string) (*Target, error) {
	return prepare(&Target{Engine: e, Side: of, tool: tool, dir: dir})
}

// Pinned prepares a worker whose build info names the engine's real folder or
// release, and which reports the digest of the engine's content.
func Pinned(tool *gotool.Tool, e *engine.Engine, of side.Side, dir string) (*Target, error) {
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

// Flags are the go build flags that shape the worker. Layout 0 is the linker's own order.
func (t *Target) Flags(layout int64) []string {
	linker := fmt.Sprintf("-ldflags=-s -w -randlayout=%d", layout)
	if t.pinned {
		linker += " -X main.engineDigest=" + t.Engine.Digest
		// This one link is all that gets judged. Starting each function on a cache line
		// keeps a change in one from shifting the others on one side only.
		if version.Compare(t.tool.Version, "go1.25") >= 0 {
			linker += " -funcalign=64"
		}
	}
	return []string{"-trimpath", "-buildvcs=false", "-pgo=off", "-tags=" + t.Side.Tags(), linker}
}

// Link builds the worker with one layout, or takes it from the cache, which may be nil.
func (t *Target) Link(ctx context.Context, layout int64, cache *Cache) (worker.Binary, error) {
	flags, out := t.Flags(layout), filepath.Join(t.dir, fmt.Sprintf("%s-%d", t.Side, layout))
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q", t.inputs, flags)))
	if binary, ok := cache.get(key, t.Side, out); ok {
		return binary, nil
	}
	if err := t.goBuild(ctx, flags, out, "."); err != nil {
		return worker.Binary{}, err
	}
	if err := os.Chmod(out, 0o500); err != nil {
		return worker.Binary{}, err
	}
	binary, err := worker.Hash(t.Side, out)
	if err == nil {
		cache.put(key, binary)
	}
	return binary, err
}

// MinimalSize is the size of the least program that runs Lua on the engine: static, without symbols.
func (t *Target) MinimalSize(ctx context.Context) (int64, error) {
	out := filepath.Join(t.dir, "minimal-program")
	if err := t.goBuild(ctx, t.Flags(0), out, "./minimal"); err != nil {
		return 0, err
	}
	info, err := os.Stat(out)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (t *Target) goBuild(ctx context.Context, flags []string, out, pkg string) error {
	t.first.Lock()
	if t.compiled {
		t.first.Unlock()
	} else {
		defer func() { t.compiled = true; t.first.Unlock() }()
	}
	run := func(more ...string) error {
		_, err := t.tool.Run(ctx, t.dir, slices.Concat([]string{"build", "-mod=mod", "-overlay=overlay.json", "-o", out}, flags, more)...)
		return err
	}
	err := run(pkg)
	if err == nil || ctx.Err() != nil {
		return err
	}
	if t.inWorker(err) {
		err = run("-gcflags=-e", pkg) // All errors, so that those of the API check are among them.
	}
	return t.explain(err)
}
