package plan

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/git"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/suggest"
)

// fitted checks the settings file's accept entries, and drops its ceilings and claims for cells that the run does not have.
// The file serves every selection, while a flag that would do nothing is a mistake.
func (w *Workspace) fitted(c Comparison, selected []evidence.Workload) (g evidence.Gates, dropped []string, err error) {
	builtIn, unfiltered := catalog.BuiltIn(), c.Selection
	unfiltered.Filter, unfiltered.Only = "", ""
	offered, _ := unfiltered.Workloads()
	known := slices.Concat(selected, offered, builtIn)
	names := evidence.Names(known)
	// Any other name may be that of a script or a benchmark which this run does not have.
	misspelt := func(name string) bool {
		return !slices.Contains(names, name) && suggest.IsNear(name, evidence.Names(builtIn))
	}
	for _, a := range w.Config.Accept {
		if misspelt(a.Workload) {
			return g, nil, fmt.Errorf("%s: line %d: %w", w.Config.Path, a.Line, suggest.Unknown("workload", a.Workload, names))
		}
	}
	if err := gate.CheckAccepted(w.Config.Accept, known); err != nil {
		return g, nil, fmt.Errorf("%s: %w", w.Config.Path, err)
	}
	g, dropped = gate.Applicable(c.Gates, selected, func(workload string) bool {
		return w.OtherWorkloads && !misspelt(workload) || slices.Contains(names, workload)
	})
	return g, dropped, nil
}

// A sourceFolder is the user's folder that a side stands for, and where its files are. For DIR@REF those differ.
type sourceFolder struct {
	named, files string
	isCommit     bool
}

// folderOf is that of a side's host or of its engine. A release has none.
func folderOf(b *builtSide, ofHost bool) sourceFolder {
	if ofHost {
		return sourceFolder{b.host.Module.Dir, b.host.Path(), b.host.Module.Ref != ""}
	}
	return sourceFolder{b.engine.Dir, b.engine.PackageDir, b.engine.Ref != ""}
}

// baselineOf finds the settings that have landed, which make those of this run lapse.
func (w *Workspace) baselineOf(ctx context.Context, both side.Pair[*builtSide]) (b config.Baseline, err error) {
	b.Path = w.referenceConfig(ctx, both)
	if host := both.Reference.host; host != nil && host.KeepsEngine() && w.Benchmarks.Hosts.Reference == "" && w.Config.CanLapse() {
		b.AtUpgrade, err = w.configAtUpgrade(ctx, host)
	}
	return b, err
}

// configAtUpgrade is the settings file as it was when a host's go.mod last changed its engine, or nil if it never has.
// What the file accepted by then was the cost of that upgrade, or of an earlier one.
func (w *Workspace) configAtUpgrade(ctx context.Context, host *build.Host) (*config.File, error) {
	repository, err := git.Open(ctx, host.Module.Dir)
	if err != nil {
		return nil, nil
	}
	engineLines := regexp.QuoteMeta(host.Engine.Module) + "|" + regexp.QuoteMeta(host.Module.EnginePackage)
	commit, uncommitted := repository.LastEdit(ctx, host.Module.Ref, host.GoMod(), engineLines)
	switch {
	case uncommitted:
		return w.Config, nil
	case commit == "" && repository.IsShallow(ctx):
		return nil, fmt.Errorf("%s is a shallow clone, so it does not show whether the entries of %s date from an earlier upgrade "+
			"of the engine; run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`", repository.Root, w.Config.Path)
	case commit == "":
		return nil, nil
	}
	path, _ := filepath.Abs(w.Config.Path)
	text, _ := repository.FileAt(ctx, commit, path)
	earlier, _ := config.Parse(w.Config.Path, []byte(text)) // A file that was missing or broken accepted nothing.
	return earlier, nil
}

// referenceConfig is where the reference has its copy of the settings file, or "" if it is a release.
func (w *Workspace) referenceConfig(ctx context.Context, both side.Pair[*builtSide]) string {
	// A host that both sides share has none of the candidate's costs in it.
	ofHost := w.Benchmarks.Hosts.Reference != ""
	reference, candidate := folderOf(both.Reference, ofHost), folderOf(both.Candidate, ofHost)
	folder, err := filepath.Abs(w.Config.Dir())
	if folder, _ = filepath.EvalSymlinks(folder); err != nil || reference.named == "" {
		return ""
	}
	// mirrored lies to the reference's files as the settings file does to a folder.
	mirrored := func(from string) string {
		relative, _ := filepath.Rel(from, folder)
		return filepath.Join(reference.files, relative, filepath.Base(w.Config.Path))
	}
	_, inCandidate := git.Inside(candidate.named, folder)
	switch {
	case reference.isCommit && inRepositoryOf(ctx, reference.named, folder):
		return mirrored(reference.named)
	case candidate.named == "":
	case inCandidate, inRepositoryOf(ctx, candidate.named, folder) && !inRepositoryOf(ctx, reference.named, folder):
		return mirrored(candidate.named)
	}
	// The file belongs to neither side, so it has a copy only if the reference happens to have settings.
	own := filepath.Join(reference.files, config.Name)
	if _, err := os.Stat(own); err != nil {
		return ""
	}
	return own
}

// inRepositoryOf reports whether a folder lies in the git repository that holds another.
func inRepositoryOf(ctx context.Context, other, folder string) bool {
	repository, err := git.Open(ctx, other)
	_, inside := git.Inside(repository.Root, folder)
	return err == nil && inside
}
