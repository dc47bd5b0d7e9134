package qualify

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
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/program"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workersource"
)

// BuildOptions say how many Layouts of each worker to write, at least 1, into the folder Out.
type BuildOptions struct {
	Layouts int
	Out     string
}

// checkout is the folder for a DIR@REF engine. It is kept because qualify verifies the source that was built.
func (b BuildOptions) checkout(of side.Side) string {
	return filepath.Join(b.Out, string(of)+"-source")
}

func layoutName(of side.Side, number int) string { return fmt.Sprintf("%s-layout-%d", of, number) }

// clear checks that the output files may be written, and removes an earlier build's checkouts if they are unmodified.
func (b BuildOptions) clear(ctx context.Context, r experiment.Request) error {
	previous, _ := build.ReadManifest(filepath.Join(b.Out, outcome.ManifestName))
	names := []string{string(side.Candidate), string(side.Reference), outcome.ManifestName}
	for number := 2; number <= b.Layouts; number++ {
		names = append(names, layoutName(side.Candidate, number), layoutName(side.Reference, number))
	}
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(b.Out, name)); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder; choose another --out", filepath.Join(b.Out, name))
		} else if err == nil && !r.Output.Overwrite {
			return fmt.Errorf("%s exists; pass --overwrite to replace it, or choose another --out", filepath.Join(b.Out, name))
		}
	}
	for _, of := range side.Both {
		built, checkout := previous.Of(of), b.checkout(of)
		if _, err := os.Lstat(checkout); err != nil || built.Engine.Ref == "" {
			continue
		}
		now, err := engine.Open(ctx, built.Source)
		named := strings.Contains(r.Versions.Candidate.Engine+r.Versions.Reference.Engine, filepath.Base(checkout))
		if err != nil || named || now.Dirty || now.Revision != built.Engine.Revision {
			return fmt.Errorf("%s has been changed or is in use as an engine; move it away, or choose another --out", checkout)
		}
		if err := os.RemoveAll(checkout); err != nil {
			return err
		}
	}
	return nil
}

// removeIfNew returns a function that removes those paths that did not exist when removeIfNew was called.
func removeIfNew(paths ...string) func() {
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
func Build(ctx context.Context, lab *experiment.Lab, r experiment.Request, b BuildOptions) (manifest outcome.Manifest, err error) {
	tool, err := lab.Go(ctx)
	if err == nil {
		err = b.clear(ctx, r)
	}
	if err != nil {
		return manifest, err
	}
	cleanUp := removeIfNew(b.Out, b.checkout(side.Candidate), b.checkout(side.Reference))
	defer func() {
		if err != nil {
			cleanUp()
		}
	}()
	if err := experiment.MakeIgnoredFolder(b.Out); err != nil {
		return manifest, err
	}
	var pinned program.Worker
	for _, of := range side.Both {
		// The linker's own order keeps related code together, and would be an outlier. So the first layout is random too.
		*pinned.Checkouts.At(of), *pinned.Layouts.At(of) = b.checkout(of), r.Seed.Layout(of, 1)
	}
	both, err := lab.Sides(ctx, pinned, r.Versions, side.Both[:]...)()
	if err == nil {
		_, err = both.Candidate.Check(ctx, both.Reference)
	}
	if err != nil {
		return manifest, err
	}
	uncached := func(ctx context.Context, of side.Side, _ int, seed int64) (worker.Binary, error) {
		return both.Of(of).Link(ctx, nil, seed, nil)
	}
	layouts, err := lab.Sampler.Link(ctx, "linking layouts", uncached, r.Seed, 2, b.Layouts)
	if err != nil {
		return manifest, err
	}
	manifest = outcome.Manifest{
		Format: outcome.ManifestFormat, SuiteProtocol: evidence.SuiteProtocol, WorkerSource: workersource.Digest(), GoVersion: tool.Version,
	}
	// These builds read the source in place, so check afterwards that it did not change meanwhile.
	for _, of := range side.Both {
		if *manifest.At(of), err = describe(ctx, both.Of(of).About(), pinned.Layouts.Of(of)); err != nil {
			return manifest, err
		}
	}
	for _, of := range side.Both {
		if err := b.deliver(manifest.At(of), both.Of(of).About().Subject.Binary, layouts, r.Seed); err != nil {
			return manifest, err
		}
	}
	return manifest, build.WriteManifest(manifest, b.Out)
}

func describe(ctx context.Context, p *program.Info, seed int64) (outcome.Built, error) {
	built := outcome.Built{
		Path: string(p.Side), SHA256: p.Subject.SHA256, Seed: seed,
		Engine: p.Engine.Engine, Flags: p.Flags, Settings: p.Subject.Record.Settings,
	}
	if p.Engine.Sum != "" {
		return built, nil
	}
	built.Source = p.Engine.PackageDir
	now, err := engine.Open(ctx, built.Source)
	if err == nil && now.Digest != p.Engine.Digest {
		err = fmt.Errorf("%s changed while it was being built, or replaces a module with a folder outside its repository, "+
			"which no commit pins", built.Source)
	}
	return built, err
}

// deliver copies a side's worker and its layouts into the output folder, and lists the layouts.
func (b BuildOptions) deliver(built *outcome.Built, first worker.Binary, layouts []collect.Layout, seed evidence.Seed) error {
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

func (b BuildOptions) install(binary worker.Binary, name string) error {
	path := filepath.Join(b.Out, name)
	_ = os.Remove(path)
	if _, err := worker.Stage(binary.Side, binary.Path, path); err != nil {
		return err
	}
	return os.Chmod(path, 0o755)
}
