package history

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/audit"
	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/lineage"
	"github.com/embedbench/embedbench/internal/program"
	"github.com/embedbench/embedbench/internal/workersource"
	"github.com/embedbench/embedbench/internal/workload"
)

// This file has the comparisons that a history makes of a commit, and the folder that keeps them.

// A look is one comparison of a commit with the base.
type look struct {
	name string
	spec experiment.Spec
	// depends is what its evidence depends on, besides the commit and what all looks share.
	depends string
	// decides is set if evidence that is inconclusive will not do.
	decides bool
	// substitute, if set, is another look whose evidence will do.
	substitute *look
}

// closerPairs keeps a closer look within the layouts that are cached.
const closerPairs = 30

// Ratios differ a little between processors. A first look from another one will do, as CI runs on several.
// The verdict, and the closer looks that confirm a change, are taken on this kind of processor.

// verdictLook is an ordinary compare.
func (h *history) verdictLook() *look {
	spec := h.Spec
	spec.FindReach = true
	limits, _ := json.Marshal(evidence.Policy{Config: spec.Config, Gates: spec.Gates})
	return &look{name: "verdict", spec: spec, decides: true, depends: fmt.Sprint(string(limits), spec.MaxTime, spec.LeakTime, h.Sampler.Host.CPU)}
}

// focusOnAgeing gives every commit full-length long samples of the workloads whose cost at the tip comes only with age.
func (h *history) focusOnAgeing(tip *revision) {
	h.Spec.Focus = map[string]time.Duration{}
	for _, result := range tip.results {
		for _, cell := range result.Marked(evidence.Late) {
			h.Spec.Focus[cell.Workload] = catalog.FullLength
		}
	}
}

// quickLook takes so many pairs and no more, as a commit at its ceiling would never be decided. It counts no leaks.
func (h *history) quickLook(name string, pairs int) *look {
	spec := h.Spec
	spec.QuickPairs, spec.Gates.Leaks = pairs, nil
	return &look{name: name, spec: spec, depends: fmt.Sprint(spec.Focus)}
}

func (h *history) firstLook(r *revision, candidate program.Program) *look {
	if h.unchanged(candidate) {
		r.Skipped = "it leaves the engine's code as it was"
		return nil
	}
	first := h.quickLook("first", gate.MinPairs)
	first.substitute = h.verdict
	return first
}

// closerLook measures some workloads of a commit again.
func (h *history) closerLook(workloads []string) *look {
	closer := h.quickLook("closer", closerPairs)
	closer.spec.Workloads = slices.DeleteFunc(slices.Clone(h.Spec.Workloads), func(w workload.Workload) bool {
		return !slices.Contains(workloads, w.Name)
	})
	closer.spec.Seed++ // It gets layouts of its own.
	closer.depends = fmt.Sprint(closer.depends, h.Sampler.Host.CPU, workload.Names(closer.spec.Workloads))
	return closer
}

// A resultStore is a folder of evidence. A file's name has its commit, a digest of all that its samples depend on, and its look.
type resultStore struct {
	dir string
	// shared is what every look of this history depends on.
	shared string
	// measured counts the files that this run has written.
	measured int
}

func openStore(ctx context.Context, commits *lineage.Range, dir string) (*resultStore, error) {
	dir = cmp.Or(dir, filepath.Join(cmp.Or(build.CacheRoot(), commits.Dir), "embedbench-history"))
	if err := experiment.MakeIgnoredFolder(dir); err != nil {
		return nil, fmt.Errorf("%w; choose another folder with --results", err)
	}
	base, spec := commits.Reference.About(), commits.Spec
	sampler := commits.SamplerFor(program.Subjects(commits.Against(commits.Reference)))
	own := slices.DeleteFunc(slices.Clone(spec.Workloads), func(w workload.Workload) bool {
		return !w.Kind.Spec().UsersOwn || base.Subject.Lacks(w) != ""
	})
	inputs, err := inputsDigest(ctx, sampler, own, spec.Benchtime)
	fingerprint, unreadable := commits.Reference.Fingerprint(dir)
	host := sampler.Host
	shared := fmt.Sprintln(evidence.RuleVersion, workersource.Digest(), base.Subject.Record.GoVersion, fingerprint, inputs,
		base.Engine.Digest, base.Settings.Portable(), host.OS, host.Arch, host.Procs, host.Pinned, host.WaitClock,
		sampler.BackToBack, sampler.AllCores, spec.Seed, spec.Pairs, spec.Gates.Metrics, spec.IgnoreScriptOutput, spec.Benchtime)
	for _, w := range spec.Workloads {
		shared += fmt.Sprintln(w.Name, w.Digest)
	}
	return &resultStore{dir: dir, shared: shared}, errors.Join(err, unreadable)
}

func (s *resultStore) suffix(r *revision, l *look) string {
	return fmt.Sprintf("-%.10x-%s.jsonl", sha256.Sum256(fmt.Appendln(nil, s.shared, r.content, l.depends)), l.name)
}

func (s *resultStore) path(r *revision, l *look) string {
	return filepath.Join(s.dir, r.Commit.Commit[:12]+s.suffix(r, l))
}

// find reopens a look at a commit, or at any other with the same content. It passes over
// evidence that is damaged or unfinished, or in which a workload failed: that is taken again.
func (s *resultStore) find(r *revision, l *look) *gate.Result {
	names, _ := fs.Glob(os.DirFS(s.dir), "*"+s.suffix(r, l))
	if l.substitute != nil {
		more, _ := fs.Glob(os.DirFS(s.dir), "*"+s.suffix(r, l.substitute))
		names = append(names, more...)
	}
	for _, name := range names {
		result, err := audit.Open(filepath.Join(s.dir, name))
		if err == nil && len(result.Failures) == 0 && (!l.decides || result.Verdict != evidence.Inconclusive) {
			r.Evidence = append(r.Evidence, name)
			return result
		}
	}
	return nil
}
