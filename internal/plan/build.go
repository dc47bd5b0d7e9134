package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workersource"
)

// A Build is the plan of `build`.
type Build struct {
	// Engines has "" for the frozen reference.
	Engines side.Pair[string]
	// Layouts is how many links of each worker to write, at least 1.
	Layouts int
	// Out is the folder to write them to.
	Out       string
	Overwrite bool
}

// checkout is where a DIR@REF engine goes: `qualify` needs the folder that was built.
func (b Build) checkout(of side.Side) string { return filepath.Join(b.Out, string(of)+"-source") }

// layoutName is the file of a further layout in the output folder.
func layoutName(of side.Side, number int) string { return fmt.Sprintf("%s-layout-%d", of, number) }

// clear makes room in the output folder. It removes only checkouts that are just as `build` left them.
func (b Build) clear(ctx context.Context) error {
	previous, _ := build.ReadManifest(filepath.Join(b.Out, outcome.ManifestName))
	names := []string{string(side.Candidate), string(side.Reference), outcome.ManifestName}
	for number := 2; number <= b.Layouts; number++ {
		names = append(names, layoutName(side.Candidate, number), layoutName(side.Reference, number))
	}
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(b.Out, name)); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder; choose another --out", filepath.Join(b.Out, name))
		} else if err == nil && !b.Overwrite {
			return fmt.Errorf("%s exists; pass --overwrite to replace it, or choose another --out", filepath.Join(b.Out, name))
		}
	}
	for _, of := range side.Both {
		built, checkout := previous.Of(of), b.checkout(of)
		if _, err := os.Lstat(checkout); err != nil || built.Engine.Ref == "" {
			continue
		}
		now, err := engine.Open(ctx, built.Source)
		named := strings.Contains(b.Engines.Candidate+b.Engines.Reference, filepath.Base(checkout))
		if err != nil || named || now.Dirty || now.Revision != built.Engine.Revision {
			return fmt.Errorf("%s has been changed or is in use as an engine; move it away, or choose another --out", checkout)
		}
		if err := os.RemoveAll(checkout); err != nil {
			return err
		}
	}
	return nil
}

// undo returns a function that removes those of the paths that do not exist yet.
func undo(paths ...string) func() {
	paths = slices.DeleteFunc(paths, func(path string) bool {
		_, err := os.Lstat(path)
		return !errors.Is(err, fs.ErrNotExist)
	})
	return func() {
		for _, path := range paths {
			_ = os.RemoveAll(path)
		}
	}
}

// Build writes both workers and their manifest.
func (w *Workspace) Build(ctx context.Context, b Build) (manifest outcome.Manifest, err error) {
	if err := w.findGo(ctx); err != nil {
		return manifest, err
	}
	if err := b.clear(ctx); err != nil {
		return manifest, err
	}
	takeBack := undo(b.Out, b.checkout(side.Candidate), b.checkout(side.Reference))
	defer func() {
		if err != nil {
			takeBack()
		}
	}()
	if err := makeIgnoredFolder(b.Out); err != nil {
		return manifest, err
	}
	var both side.Pair[*builtSide]
	for _, of := range side.Both {
		source, err := w.resolve(ctx, of, b.Engines.Of(of), b.checkout(of))
		if err != nil {
			return manifest, err
		}
		tool, err := w.toolchain(ctx, of)
		if err != nil {
			return manifest, err
		}
		target, err := build.Pinned(tool, source, of, filepath.Join(w.dir, string(of)))
		if err != nil {
			return manifest, fmt.Errorf("%s: %w", of, err)
		}
		// The linker's own order keeps related code together. Among random layouts in a ring, it would be an outlier.
		*both.At(of) = &builtSide{
			of: of, engine: source, settings: tool.Settings, target: target, firstLayout: w.Seed.Layout(of, 1),
		}
	}
	if err := w.buildWorkers(ctx, both, nil); err != nil {
		return manifest, err
	}
	uncached := func(ctx context.Context, of side.Side, _ int, seed int64) (worker.Binary, error) {
		return both.Of(of).target.Link(ctx, seed, nil)
	}
	layouts, err := w.sampler.Link(ctx, "linking layouts", uncached, w.Seed, 2, b.Layouts)
	if err != nil {
		return manifest, err
	}
	manifest = outcome.Manifest{
		Format: outcome.ManifestFormat, SuiteProtocol: evidence.SuiteProtocol, WorkerSource: workersource.Digest(),
		GoVersion: w.tool.Version,
	}
	// These builds read the real folders, so only a look afterwards shows what they compiled.
	for _, of := range side.Both {
		if *manifest.At(of), err = both.Of(of).describe(ctx); err != nil {
			return manifest, err
		}
	}
	for _, of := range side.Both {
		if err := b.deliver(manifest.At(of), both.Of(of).subject.Binary, layouts, w.Seed); err != nil {
			return manifest, err
		}
	}
	return manifest, build.WriteManifest(manifest, b.Out)
}

func (b *builtSide) describe(ctx context.Context) (outcome.Built, error) {
	built := outcome.Built{
		Path: string(b.of), SHA256: b.subject.SHA256, Seed: b.firstLayout,
		Engine: b.engine.Engine, Flags: b.target.Flags(b.firstLayout), Settings: b.subject.Record.Settings,
	}
	if b.engine.Sum != "" {
		return built, nil
	}
	built.Source = b.engine.PackageDir
	now, err := engine.Open(ctx, built.Source)
	if err == nil && now.Digest != b.engine.Digest {
		err = fmt.Errorf("%s changed while it was being built, or replaces a module with a folder outside its repository, "+
			"which no commit pins", built.Source)
	}
	return built, err
}

// deliver copies a side's worker and its layouts into the output folder, and lists the layouts.
func (b Build) deliver(built *outcome.Built, first worker.Binary, layouts []collect.Layout, seed evidence.Seed) error {
	of := first.Side
	err := b.install(first, built.Path)
	for _, layout := range layouts {
		binary, name := layout.Workers.Of(of), layoutName(of, layout.Number)
		built.Layouts = append(built.Layouts, outcome.BuiltLayout{
			Path: name, SHA256: binary.SHA256, Seed: seed.Layout(of, layout.Number),
		})
		err = cmp.Or(err, b.install(binary, name))
	}
	return err
}

func (b Build) install(binary worker.Binary, name string) error {
	path := filepath.Join(b.Out, name)
	_ = os.Remove(path)
	if _, err := worker.Stage(binary.Side, binary.Path, path); err != nil {
		return err
	}
	return os.Chmod(path, 0o755)
}
