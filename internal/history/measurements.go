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

// A comparison describes one way to measure a commit against the base.
type comparison struct {
	name string
	spec experiment.Spec
	// depends is its part of the evidence's cache key, besides the commit's content and resultStore.shared.
	depends string
	// needsVerdict is set if stored evidence that is inconclusive must not be reused.
	needsVerdict bool
	// substitute, if set, is another comparison whose stored evidence may be used instead.
	substitute *comparison
}

// confirmPairs is the number of pairs in a confirming comparison. It is small enough for all layouts to be cached.
const confirmPairs = 30

// Ratios differ a little between CPU models, and CI runs on several. A first comparison is reused from any model, but the
// verdict and confirming comparisons have the model in their cache key.

// verdictComparison judges the tip as the compare command would.
func (h *history) verdictComparison() *comparison {
	spec := h.Spec
	spec.FindReach = true
	limits, _ := json.Marshal(evidence.Policy{Config: spec.Config, Gates: spec.Gates})
	depends := fmt.Sprint(string(limits), spec.MaxTime, spec.LeakTime, h.Sampler.Host.CPU)
	return &comparison{name: "verdict", spec: spec, needsVerdict: true, depends: depends}
}

// focusOnLateCosts lengthens every commit's long samples of the workloads whose cost at the tip shows only there.
func (h *history) focusOnLateCosts(tip *revision) {
	h.Spec.Focus = map[string]time.Duration{}
	for _, result := range tip.results {
		for _, cell := range result.Marked(evidence.Late) {
			h.Spec.Focus[cell.Workload] = catalog.FullLength
		}
	}
}

func (h *history) findFixedLeaks(tip *revision) {
	for _, result := range tip.results {
		h.fixedLeaks = result.Where(gate.LeakShrank)
	}
}

// followsLeaks reports whether a workload's leaks are counted at every commit.
func (h *history) followsLeaks(workload string) bool {
	return slices.ContainsFunc(h.fixedLeaks, func(c evidence.Cell) bool { return c.Workload == workload })
}

// countFixedLeaks has a quick comparison count the workloads in which the tip fixes a leak, if there are any.
func (h *history) countFixedLeaks(c *comparison) {
	if len(h.fixedLeaks) == 0 {
		return
	}
	c.spec.Gates.Leaks, c.spec.Workloads = h.Spec.Gates.Leaks, slices.Clone(c.spec.Workloads)
	c.depends += fmt.Sprintln(c.spec.Gates.Leaks, c.spec.LeakTime)
	for i, w := range c.spec.Workloads {
		if h.followsLeaks(w.Name) {
			c.depends += fmt.Sprintln(w.Name)
		} else {
			c.spec.Workloads[i].Metrics = w.Ratios()
		}
	}
}

// quickComparison takes a fixed number of pairs, as a ratio at its ceiling would never be decided. It skips leaks.
func (h *history) quickComparison(name string, pairs int) *comparison {
	spec := h.Spec
	spec.QuickPairs, spec.Gates.Leaks = pairs, nil
	return &comparison{name: name, spec: spec, depends: fmt.Sprint(spec.Focus)}
}

func (h *history) firstComparison(r *revision, candidate program.Program) *comparison {
	if h.unchanged(candidate) {
		r.Skipped = "it leaves the engine's code as it was"
		return nil
	}
	first := h.quickComparison("first", gate.MinPairs)
	first.substitute = h.verdict
	h.countFixedLeaks(first)
	return first
}

// confirmingComparison measures the named workloads again, with more pairs.
func (h *history) confirmingComparison(workloads []string) *comparison {
	confirming := h.quickComparison("closer", confirmPairs)
	confirming.spec.Workloads = slices.DeleteFunc(slices.Clone(h.Spec.Workloads), func(w workload.Workload) bool {
		return !slices.Contains(workloads, w.Name)
	})
	confirming.spec.Seed++ // It gets layouts of its own.
	confirming.depends = fmt.Sprint(confirming.depends, h.Sampler.Host.CPU, workload.Names(confirming.spec.Workloads))
	return confirming
}

// A resultStore is a folder of evidence files, each named COMMIT-CACHEKEY-COMPARISON.jsonl.
type resultStore struct {
	dir string
	// shared is the part of the cache key that all comparisons have in common.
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

func (s *resultStore) suffix(r *revision, l *comparison) string {
	return fmt.Sprintf("-%.10x-%s.jsonl", sha256.Sum256(fmt.Appendln(nil, s.shared, r.content, l.depends)), l.name)
}

func (s *resultStore) path(r *revision, l *comparison) string {
	return filepath.Join(s.dir, r.Commit.Commit[:12]+s.suffix(r, l))
}

// find returns stored evidence of a comparison, from any commit with the same content, or nil. It ignores evidence that
// is damaged or unfinished, or in which a workload failed.
func (s *resultStore) find(r *revision, l *comparison) *gate.Result {
	names, _ := fs.Glob(os.DirFS(s.dir), "*"+s.suffix(r, l))
	if l.substitute != nil {
		more, _ := fs.Glob(os.DirFS(s.dir), "*"+s.suffix(r, l.substitute))
		names = append(names, more...)
	}
	for _, name := range names {
		result, err := audit.Open(filepath.Join(s.dir, name))
		if err == nil && len(result.Failures) == 0 && (!l.needsVerdict || result.Verdict != evidence.Inconclusive) {
			r.Evidence = append(r.Evidence, name)
			return result
		}
	}
	return nil
}
