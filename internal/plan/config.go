package plan

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/git"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/suggest"
)

// fitted checks the settings file's accept entries, and drops its ceilings and claims for workloads that are not selected.
// The file serves every selection, while a flag that would do nothing is a mistake.
func (w *Workspace) fitted(g evidence.Gates, selected []evidence.Workload) (evidence.Gates, error) {
	known := slices.Concat(selected, catalog.BuiltIn())
	names := evidence.Names(known)
	// The names of scripts and benchmarks are known only when they are selected.
	allKnown := len(w.Config.Scripts) == 0 && !w.Benchmarks.On() &&
		!slices.ContainsFunc(w.Config.Flags, func(f config.Flag) bool { return f.Name == "script" || f.Name == "package" })
	for _, a := range w.Config.Accept {
		if err := suggest.Check("workload", a.Workload, names); err != nil && allKnown {
			return g, fmt.Errorf("%s: line %d: %w", w.Config.Path, a.Line, err)
		}
	}
	if err := gate.CheckAccepted(w.Config.Accept, known); err != nil {
		return g, fmt.Errorf("%s: %w", w.Config.Path, err)
	}
	return gate.Applicable(g, selected, func(workload string) bool { return !allKnown || slices.Contains(names, workload) }), nil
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

// referenceConfig is where the reference has its copy of the settings file, or "" if it is a release.
func (w *Workspace) referenceConfig(ctx context.Context, both side.Pair[*builtSide]) string {
	// A host that both sides share has none of the candidate's costs in it.
	ofHost := w.Benchmarks.Hosts.Reference != ""
	reference, candidate := folderOf(both.Reference, ofHost), folderOf(both.Candidate, ofHost)
	folder, err := filepath.Abs(w.Config.Dir())
	if folder, _ = filepath.EvalSymlinks(folder); err != nil || reference.named == "" {
		return ""
	}
	// Within the reference's repository, the copy is at the file's own path. Else it lies to the
	// reference as the file does to the candidate, or failing that in the reference's folder.
	from := folder
	if _, inside := git.Inside(candidate.named, folder); inside && candidate.named != "" {
		from = candidate.named
	}
	if repository, err := git.Open(ctx, reference.named); err == nil && reference.isCommit {
		if _, inside := git.Inside(repository.Root, folder); inside {
			from = reference.named
		}
	}
	relative, _ := filepath.Rel(from, folder)
	return filepath.Join(reference.files, relative, filepath.Base(w.Config.Path))
}
