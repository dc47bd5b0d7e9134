package plan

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

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/workersource"
)

// This file has the comparisons that a history makes of a commit, and the folder that keeps them.

// A look is one comparison of a commit with the base.
type look struct {
	name       string
	comparison checkedComparison
	// seedOffset gives it layouts of its own.
	seedOffset evidence.Seed
	// depends is what its evidence depends on, besides the commit and what all looks share.
	depends string
	// decides is set if evidence that is inconclusive will not do.
	decides bool
	// standIn, if set, is another look whose evidence will do.
	standIn *look
}

// closerPairs keeps a closer look within the layouts that are cached.
const closerPairs = 30

// Ratios differ a little between processors. A first look from another one will do, as CI runs on several.
// The verdict, and the closer looks that confirm a change, are taken on this kind of processor.

// verdictLook is an ordinary compare.
func (h *historian) verdictLook() *look {
	c := h.comparison
	c.findsReach = true
	var stated evidence.Policy
	stated.Config, stated.Gates = h.Config.Against(c.baseline, c.Gates)
	limits, _ := json.Marshal(stated)
	return &look{name: "verdict", comparison: c, decides: true, depends: fmt.Sprint(string(limits), c.MaxTime, c.LeakTime, h.sampler.Host.CPU)}
}

// focusOnAgeing gives every commit full-length long samples of the workloads whose cost at the tip comes only with age.
func (h *historian) focusOnAgeing(tip *revision) {
	h.comparison.focus = map[string]time.Duration{}
	for _, result := range tip.results {
		for _, cell := range result.Marked(evidence.Late) {
			h.comparison.focus[cell.Workload] = catalog.FullLength
		}
	}
}

// glance takes so many pairs and no more: a commit at its ceiling could take all the time there is.
// Only the tip is counted for leaks.
func (h *historian) glance(name string, pairs int) *look {
	c := h.comparison
	c.shortPairs, c.MaxTime, c.Gates.Leaks = pairs, time.Nanosecond, nil
	return &look{name: name, comparison: c, depends: fmt.Sprint(c.focus)}
}

func (h *historian) firstLook(r *revision, b *builtSide) *look {
	if h.unchanged(b) {
		r.Skipped = "it leaves the engine's code as it was"
		return nil
	}
	first := h.glance("first", gate.MinPairs)
	first.standIn = h.verdict
	return first
}

// closerLook measures some workloads of a commit again.
func (h *historian) closerLook(workloads []string) *look {
	closer := h.glance("closer", closerPairs)
	closer.comparison.workloads = slices.DeleteFunc(slices.Clone(h.comparison.workloads), func(w evidence.Workload) bool {
		return !slices.Contains(workloads, w.Name)
	})
	closer.seedOffset, closer.depends = 1, fmt.Sprint(closer.depends, h.sampler.Host.CPU, evidence.Names(closer.comparison.workloads))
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

func (l *lineage) openStore(ctx context.Context, dir string) (*resultStore, error) {
	if dir == "" {
		dir = filepath.Join(cmp.Or(build.CacheRoot(), l.dir), "embedbench-history")
	}
	if err := makeIgnoredFolder(dir); err != nil {
		return nil, fmt.Errorf("%w; choose another folder with --results", err)
	}
	_, own, err := l.startPolicy(subjectsOf(l.against(l.reference)), l.comparison.workloads)
	if err != nil {
		return nil, err
	}
	own = slices.DeleteFunc(own, func(w evidence.Workload) bool { return w.Kind != evidence.Script && w.Kind != evidence.Benchmark })
	inputs, err := l.sampler.InputsDigest(ctx, own, collect.Sizing{Benchtime: l.comparison.Benchtime})

	base, c, host := l.reference, l.comparison, l.sampler.Host
	program := base.subject.SHA256
	if base.host != nil && base.host.Module.Ref != "" {
		program = base.host.Module.Revision // Its binaries have the path of a temporary folder in them.
	} else if base.host != nil {
		files, unreadable := base.host.FilesDigest(dir)
		program, err = program+files, errors.Join(err, unreadable)
	}
	shared := fmt.Sprintln(evidence.RuleVersion, workersource.Digest(), l.tool.Version, program, base.engine.Digest,
		base.settings.Portable(), host.OS, host.Arch, host.Procs, host.Pinned, host.WaitClock, l.BackToBack, l.Seed,
		c.Pairs, c.Gates.Metrics, c.IgnoreScriptOutput, l.Benchmarks.SkipTests, l.Benchmarks.TestArgs, c.Benchtime, l.AllCores, inputs)
	for _, w := range c.workloads {
		shared += fmt.Sprintln(w.Name, w.Digest)
	}
	return &resultStore{dir: dir, shared: shared}, err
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
	if l.standIn != nil {
		more, _ := fs.Glob(os.DirFS(s.dir), "*"+s.suffix(r, l.standIn))
		names = append(names, more...)
	}
	for _, name := range names {
		result, err := reopen(filepath.Join(s.dir, name))
		if err == nil && len(result.Failures) == 0 && (!l.decides || result.Verdict != evidence.Inconclusive) {
			r.Evidence = append(r.Evidence, name)
			return result
		}
	}
	return nil
}
