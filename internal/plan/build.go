package plan

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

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

// clear makes room in the output folder. It never removes a folder that `build` did not make.
func (b Build) clear() error {
	previous, _ := build.ReadManifest(filepath.Join(b.Out, build.ManifestName))
	for _, name := range []string{string(side.Candidate), string(side.Reference), build.ManifestName} {
		if info, err := os.Lstat(filepath.Join(b.Out, name)); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder; choose another --out", filepath.Join(b.Out, name))
		} else if err == nil && !b.Overwrite {
			return fmt.Errorf("%s exists; pass --overwrite to replace it, or choose another --out", filepath.Join(b.Out, name))
		}
	}
	for _, of := range side.Both {
		if _, err := os.Lstat(b.checkout(of)); err == nil && previous.Of(of).Engine.Ref != "" {
			if err := os.RemoveAll(b.checkout(of)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Build writes both workers and their manifest.
func (w *Workspace) Build(ctx context.Context, b Build) (manifest build.Manifest, err error) {
	if err := errors.Join(w.findGo(ctx), b.clear()); err != nil {
		return manifest, err
	}
	var both side.Pair[*contender]
	for _, of := range side.Both {
		if _, taken := os.Lstat(b.checkout(of)); taken != nil {
			defer func() {
				if err != nil {
					_ = os.RemoveAll(b.checkout(of))
				}
			}()
		}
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
		err = fmt.Errorf("%s changed while it was being built; run again", built.Source)
	}
	return built, err
}

func (b Build) deliver(manifest build.Manifest, binaries ...worker.Binary) error {
	if err := os.MkdirAll(b.Out, 0o755); err != nil {
		return err
	}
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
