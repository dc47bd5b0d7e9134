package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// Flags are the go build flags that shape the worker of one layout.
func (t *Target) Flags(layout int64) []string {
	var stamps []string
	if t.pinned {
		stamps = append(stamps, "-X", "main.engineDigest="+t.Engine.Digest)
	}
	if own := t.tool.Settings.LDFlags; own != "" {
		stamps = append(stamps, "-X", fmt.Sprintf("main.linkerFlags=%x", own))
	}
	flags := append([]string{"-trimpath"}, t.tool.goFlags(layout, profileName, t.Side.Tags(), stamps...)...)
	if t.unoptimized {
		flags = append(flags, "-gcflags="+t.Engine.Module+"/...=-N -l -dwarf=false", "-gcflags="+t.module()+"/workloads=-N -l -dwarf=false")
	}
	return flags
}

// Link builds the worker with one layout, or takes it from the cache, which may be nil.
// It is safe for concurrent use with different layouts.
func (t *Target) Link(ctx context.Context, layout int64, cache *Cache) (worker.Binary, error) {
	if s := t.tool.Settings; s.Go != "" || s.CgoEnabled == "1" {
		cache = nil // A Go of the user's own, or a C compiler, can change under the same name.
	}
	out := filepath.Join(t.dir, fmt.Sprintf("%s-%d", t.Side, layout))
	return cache.getOrLink(fmt.Sprintf("%s %q", t.inputs, t.Flags(layout)), t.Side, out, func() error {
		return t.link(ctx, layout, out)
	})
}

// getOrLink puts the cached binary for inputs at out. On a miss, it calls link and caches the result.
func (c *Cache) getOrLink(inputs string, of side.Side, out string, link func() error) (worker.Binary, error) {
	key := keyOf(inputs)
	if binary, ok := c.get(key, of, out); ok {
		return binary, nil
	}
	if err := link(); err != nil {
		return worker.Binary{}, err
	}
	binary, err := sealAndHash(of, out)
	if err == nil {
		c.put(key, binary)
	}
	return binary, err
}

// sealAndHash makes a new binary read-only, and hashes it.
func sealAndHash(of side.Side, path string) (worker.Binary, error) {
	if err := os.Chmod(path, 0o500); err != nil {
		return worker.Binary{}, err
	}
	return worker.Hash(of, path)
}

// link runs go build for the first layout. Later layouts reuse its packages, and run only the linker.
func (t *Target) link(ctx context.Context, layout int64, out string) (err error) {
	t.compiling.Lock()
	if t.relinker == nil {
		defer t.compiling.Unlock()
		t.relinker, err = t.goBuild(ctx, layout, out, ".")
		return err
	}
	t.compiling.Unlock()
	return t.explain(t.relinker.Link(ctx, out, layout))
}
