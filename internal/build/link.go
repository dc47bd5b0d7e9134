package build

import (
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/worker"
)

// linkerFlags shape one layout. Layout 0 is the linker's own order. Without a build ID,
// the bytes are the same whether go build ran the linker or relink did.
func (t *Target) linkerFlags(layout int64) []string {
	flags := []string{"-s", "-w", "-buildid=", fmt.Sprint("-randlayout=", layout)}
	if t.pinned {
		flags = append(flags, "-X", "main.engineDigest="+t.Engine.Digest)
	}
	return flags
}

// Flags are the go build flags that shape the worker of one layout.
func (t *Target) Flags(layout int64) []string {
	return []string{"-trimpath", "-buildvcs=false", "-pgo=off", "-tags=" + t.Side.Tags(), "-ldflags=" + strings.Join(t.linkerFlags(layout), " ")}
}

// Link builds the worker with one layout, or takes it from the cache, which may be nil.
// It is safe for concurrent use with different layouts.
func (t *Target) Link(ctx context.Context, layout int64, cache *Cache) (worker.Binary, error) {
	out := filepath.Join(t.dir, fmt.Sprintf("%s-%d", t.Side, layout))
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q", t.inputs, t.Flags(layout))))
	if binary, ok := cache.get(key, t.Side, out); ok {
		return binary, nil
	}
	if err := t.link(ctx, layout, out); err != nil {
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

// link has the go command make the first layout. For the others it runs the linker
// alone on the same packages, which takes half the time.
func (t *Target) link(ctx context.Context, layout int64, out string) error {
	t.compiling.Lock()
	if t.relink == nil {
		defer t.compiling.Unlock()
		return t.compile(ctx, layout, out)
	}
	t.compiling.Unlock()
	return t.explain(t.tool.Link(ctx, t.dir, slices.Concat([]string{"-o", out}, t.linkerFlags(layout), t.relink)...))
}

var mainArchive = regexp.MustCompile(`(?m)^packagefile [^=]+=(.+)$`)

// compile builds the worker, and keeps the go command's list of its compiled packages for later links.
func (t *Target) compile(ctx context.Context, layout int64, out string) error {
	work, err := os.MkdirTemp(t.dir, "_work-")
	if err != nil {
		return err
	}
	if err := t.goBuild(ctx, t.tool.WorkingIn(work), append(t.Flags(layout), "-work"), out, "."); err != nil {
		return err
	}
	folders, _ := os.ReadDir(work)
	for _, folder := range folders {
		importcfg := filepath.Join(work, folder.Name(), "b001", "importcfg.link")
		text, _ := os.ReadFile(importcfg)
		if match := mainArchive.FindSubmatch(text); match != nil {
			return t.keepLinkInputs(out, importcfg, string(match[1]))
		}
	}
	return nil // With a Go that keeps its files elsewhere, every layout goes through go build.
}

func (t *Target) keepLinkInputs(binary, importcfg, archive string) error {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return err
	}
	t.relink = []string{"-buildmode=" + setting(info, "-buildmode"), "-importcfg", importcfg}
	if godebug := setting(info, "DefaultGODEBUG"); godebug != "" {
		t.relink = append(t.relink, "-X=runtime.godebugDefault="+godebug)
	}
	t.relink = append(t.relink, archive)
	return nil
}

func setting(info *buildinfo.BuildInfo, key string) string {
	for _, s := range info.Settings {
		if s.Key == key {
			return s.Value
		}
	}
	return ""
}
