package plan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workersource"
)

// A Build is the plan of `build`.
type Build struct {
	Engines   side.Pair[string]
	Out       string
	Overwrite bool
}

// checkout is where a DIR@REF engine goes: `qualify` needs the folder that was built.
func (b Build) checkout(of side.Side) string { return filepath.Join(b.Out, string(of)+"-source") }

// clear makes room in the output folder. It removes only checkouts that are just as `build` left them.
func (b Build) clear(ctx context.Context) error {
	previous, _ := build.ReadManifest(filepath.Join(b.Out, build.ManifestName))
	for _, name := range []string{string(side.Candidate), string(side.Reference), build.ManifestName} {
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

// makeOut has git ignore a folder that it makes, so that an engine's checkout around it stays clean.
func (b Build) makeOut() error {
	if _, err := os.Stat(b.Out); err == nil {
		return nil
	}
	if err := os.MkdirAll(b.Out, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.Out, ".gitignore"), []byte("*\n"), 0o644)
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
func (w *Workspace) Build(ctx context.Context, b Build) (manifest build.Manifest, err error) {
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
	if err := b.makeOut(); err != nil {
		return manifest, err
	}
	var both side.Pair[*contender]
	for _, of := range side.Both {
		e, err := w.resolve(ctx, of, b.Engines.Of(of), b.checkout(of))
		if err != nil {
			return manifest, err
		}
		target, err := build.Pinned(w.tool, e, of, filepath.Join(w.dir, string(of)))
		if err != nil {
			return manifest, fmt.Errorf("%s: %w", of, err)
		}
		*both.At(of) = &contender{Target: target}
	}
	// These builds read the real folders, so only a look afterwards shows what they compiled.
	if err := w.admitBoth(ctx, both, nil); err != nil {
		return manifest, err
	}
	manifest = build.Manifest{
		Format: build.ManifestFormat, SuiteProtocol: catalog.SuiteProtocol, WorkerSource: workersource.Digest(), GoVersion: w.tool.Version,
	}
	for _, of := range side.Both {
		if *manifest.At(of), err = both.Of(of).built(ctx); err != nil {
			return manifest, err
		}
	}
	return manifest, b.deliver(manifest, subjectsOf(both).Candidate.Binary, subjectsOf(both).Reference.Binary)
}

func (c *contender) built(ctx context.Context) (build.Built, error) {
	built := build.Built{
		Path: string(c.Side), SHA256: c.subject.SHA256, Engine: c.Engine.Identity, Flags: c.Flags(0), Settings: c.subject.Record.Settings,
	}
	if c.Engine.Sum != "" {
		return built, nil
	}
	built.Source = c.Engine.PackageDir
	now, err := engine.Open(ctx, built.Source)
	if err == nil && now.Digest != c.Engine.Digest {
		err = fmt.Errorf("%s changed while it was being built, or replaces a module with a folder outside its repository, which no commit pins", built.Source)
	}
	return built, err
}

func (b Build) deliver(manifest build.Manifest, binaries ...worker.Binary) error {
	for _, binary := range binaries {
		path := filepath.Join(b.Out, string(binary.Side))
		_ = os.Remove(path)
		if _, err := worker.Stage(binary.Side, binary.Path, path); err != nil {
			return err
		}
		if err := os.Chmod(path, 0o755); err != nil {
			return err
		}
	}
	return manifest.Write(b.Out)
}
