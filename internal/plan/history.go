package plan

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/embedbench/embedbench/internal/change"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
)

const (
	// CommitLimit bounds the range of a history.
	CommitLimit = 1000
	// closerRounds bounds how often the curves are fitted again after closer looks.
	closerRounds = 3
)

// A Chronicle is the plan of `history`.
type Chronicle struct {
	Comparison
	// Repo is that of a Bisection. Base and Tip are refs of it.
	Repo, Base, Tip string
	// Results is the folder for the evidence, or empty for one in the user's cache.
	Results string
}

// Chronicled is a history, and the result of its tip. That is nil if it could not be compared.
type Chronicled struct {
	*outcome.History
	Tip *gate.Result
}

// A revision is one commit of a history, and what is known of it so far.
type revision struct {
	outcome.Commit
	// content identifies what is built from it.
	content string
	// results has its first look, and then any closer ones. It is empty for a commit that is skipped.
	results []*gate.Result
}

type historian struct {
	*lineage
	store     *resultStore
	revisions []*revision
	verdict   *look
	// code is that of the latest commit that could be read, or nil if the next is to be measured whatever its code.
	code *change.Code
}

// History measures each first-parent commit of a range against its base, and finds the steps and drifts.
func (w *Workspace) History(ctx context.Context, c Chronicle) (none Chronicled, err error) {
	l, err := w.openLineage(ctx, c.Repo, c.Base, c.Tip)
	if errors.Is(err, errNotAfter) {
		err = fmt.Errorf("%s does not come after %s; %w", c.Tip, c.Base, err)
	}
	if err != nil {
		return none, err
	}
	h := &historian{lineage: l}
	if err := h.listCommits(ctx); err != nil {
		return none, err
	}
	if err := l.start(ctx, c.Comparison, "the base"); err != nil {
		return none, err
	}
	if h.store, err = l.openStore(ctx, c.Results); err != nil {
		return none, err
	}

	// The tip comes first, so that its own place in the range finds its evidence.
	tip := &revision{Commit: h.revisions[len(h.revisions)-1].Commit}
	h.verdict = h.verdictLook()
	if err := h.lookAt(ctx, []*revision{tip}, func(*revision, *builtSide) *look { return h.verdict }); err != nil {
		return none, err
	}
	h.focusOnAgeing(tip)
	h.code = change.Read(l.reference.engine, l.reference.settings)
	if err := h.lookAt(ctx, h.revisions, h.firstLook); err != nil {
		return none, err
	}
	// What mends a commit's build need not be a change of code: it can be an import.
	for i, r := range h.revisions[1:] {
		if h.revisions[i].Broken && r.Skipped != "" && !r.Broken {
			r.Skipped, h.code = "", nil
			if err := h.lookAt(ctx, []*revision{r}, h.firstLook); err != nil {
				return none, err
			}
		}
	}
	for range closerRounds {
		open := h.atChanges()
		err := h.lookAt(ctx, slices.DeleteFunc(slices.Clone(h.revisions), func(r *revision) bool { return open[r] == nil }),
			func(r *revision, _ *builtSide) *look { return h.closerLook(open[r]) })
		if err != nil {
			return none, err
		}
	}
	return h.conclude(ctx, tip), nil
}

func (h *historian) listCommits(ctx context.Context) error {
	commits, err := h.repository.FirstParents(ctx, h.first, h.last, CommitLimit+1)
	if err == nil && len(commits) > CommitLimit {
		err = fmt.Errorf("the range has over %d commits, which is the limit; take a later base", CommitLimit)
	}
	for _, commit := range commits {
		h.revisions = append(h.revisions, &revision{Commit: outcome.Commit{Commit: commit.Name, Subject: commit.Subject}})
	}
	return err
}

// A visit is one commit on its way to a result.
type visit struct {
	*revision
	side *builtSide
	look *look
	err  error
}

// lookAt gives each commit the look that choose picks for it, if any. It compiles several at once, as
// one compile leaves cores idle, and then samples them. Its error is only for what ends the whole run.
func (h *historian) lookAt(ctx context.Context, revisions []*revision, choose func(*revision, *builtSide) *look) error {
	var batch []*visit
	for i, r := range revisions {
		h.Meter.Phase(fmt.Sprintf("commit %.12s, %d of %d", r.Commit.Commit, i+1, len(revisions)), 0)
		if v := h.prepare(ctx, r, choose); v != nil {
			batch = append(batch, v)
		}
		if len(batch) == runtime.GOMAXPROCS(0) || i == len(revisions)-1 {
			if err := h.measure(ctx, batch); err != nil {
				return err
			}
			batch = nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

// prepare reads a commit. It returns nil if that needs no sampling.
func (h *historian) prepare(ctx context.Context, r *revision, choose func(*revision, *builtSide) *look) *visit {
	b, err := h.sideAt(ctx, side.Candidate, r.Commit.Commit)
	if err != nil {
		r.Skipped, r.Broken = inOneLine(err), true
		return nil
	}
	if r.content = b.engine.Digest; h.variesHost {
		r.content += r.Commit.Commit
	}
	if look := choose(r, b); look != nil {
		result := h.store.find(r, look)
		if result == nil {
			return &visit{revision: r, side: b, look: look}
		}
		r.results = append(r.results, result)
	}
	b.remove()
	return nil
}

func (h *historian) measure(ctx context.Context, batch []*visit) error {
	var compiling sync.WaitGroup
	for _, v := range batch {
		compiling.Go(func() { v.err = h.buildWorker(ctx, v.side, h.cache) })
	}
	compiling.Wait()
	for _, v := range batch {
		if v.err == nil {
			v.err = h.sample(ctx, v)
		}
		v.side.remove()
		if ctx.Err() != nil || errors.Is(v.err, errCannotWrite) {
			return cmp.Or(context.Cause(ctx), v.err)
		} else if v.err != nil && len(v.results) == 0 {
			v.Skipped, v.Broken = inOneLine(v.err), true
		}
	}
	return nil
}

func (h *historian) sample(ctx context.Context, v *visit) error {
	c, seed := v.look.comparison, h.Seed
	// The file gets its name once it is written, as another run can be at the same commit.
	path := h.store.path(v.revision, v.look)
	c.Output = Output{Path: path + "." + rand.Text() + ".partial", Flag: "--results"}
	defer os.Remove(c.Output.Path)
	h.Seed += v.look.seedOffset
	defer func() { h.Seed = seed }()
	result, err := h.compare(ctx, c, h.against(v.side))
	if err == nil {
		err = os.Rename(c.Output.Path, path)
	}
	if err == nil {
		v.results, v.Evidence = append(v.results, result), append(v.Evidence, filepath.Base(path))
		h.store.measured++
	}
	return err
}

// unchanged reports whether a commit leaves the engine's code as the one before it had it.
func (h *historian) unchanged(b *builtSide) bool {
	earlier := h.code
	h.code = change.Read(b.engine, b.settings)
	if earlier == nil || h.variesHost {
		return false
	}
	changed, unpinned := h.code.Since(earlier)
	return len(changed)+len(unpinned) == 0
}

func (h *historian) conclude(ctx context.Context, tip *revision) Chronicled {
	history := &outcome.History{
		Verdict: evidence.Error, Base: outcome.Commit{Commit: h.first, Cells: []evidence.Cell{}}, Cells: []evidence.Cell{},
		Results: h.store.dir, Measured: h.store.measured, Error: tip.Skipped, Failures: []evidence.Failure{},
	}
	history.Base.Subject, _ = h.repository.Subject(ctx, h.first)
	var gates *evidence.Gates
	var verdict *gate.Result
	if len(tip.results) > 0 {
		verdict = tip.results[0]
		history.Verdict, history.Cells = verdict.Verdict, verdict.Cells
		history.Failures, gates = append(history.Failures, verdict.Failures...), &verdict.Policy.Gates
	}
	for _, r := range h.revisions {
		history.Commits = append(history.Commits, r.summary(gates))
	}
	history.Curves = h.curves()
	return Chronicled{history, verdict}
}
