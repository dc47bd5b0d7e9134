// Package history measures each commit of a range against its base, and finds the steps and drifts.
package history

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
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/lineage"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/program"
)

const (
	// CommitLimit is the most commits that a range may have.
	CommitLimit = 1000
	// confirmRounds is how many times the changes are measured again and the curves refitted.
	confirmRounds = 3
)

// Options name the range, and the folder for its evidence.
type Options struct {
	// Repo is the folder of the engine or the host in a repository. Base and Tip are refs of it.
	Repo, Base, Tip string
	// Results is empty for a folder in the user's cache.
	Results string
}

// A Result is a history, and the comparison of its tip with its base. Tip is nil if that could not be made.
type Result struct {
	*outcome.History
	Tip *gate.Result
}

// A revision is one commit of a history, and what is known of it so far.
type revision struct {
	outcome.Commit
	// content is equal for commits that build the same program.
	content string
	// results has the first comparison, then any confirming ones. It is empty for a skipped commit.
	results []*gate.Result
}

type history struct {
	*lineage.Range
	store     *resultStore
	revisions []*revision
	verdict   *comparison
	// fixedLeaks are the leak cells that are better at the tip. Only their workloads are counted at every commit.
	fixedLeaks []evidence.Cell
	// code is the source of the last commit read. If it is nil, the next commit is measured even if unchanged.
	code *change.Code
}

// Run measures the first-parent commits of a range. It reuses the evidence that earlier runs stored.
func Run(ctx context.Context, lab *experiment.Lab, request experiment.Request, o Options) (none Result, err error) {
	h := &history{}
	if h.Range, err = lineage.Open(ctx, lab, request, o.Repo, o.Base, o.Tip); err != nil {
		return none, err
	}
	if err := h.listCommits(ctx); err != nil {
		return none, err
	}
	if err := h.Start(ctx, "the base"); err != nil {
		return none, err
	}
	if h.store, err = openStore(ctx, h.Range, o.Results); err != nil {
		return none, err
	}
	// The tip is judged first, so that the pass over all commits can reuse its evidence.
	tip := &revision{Commit: h.revisions[len(h.revisions)-1].Commit}
	h.verdict = h.verdictComparison()
	if err := h.compareEach(ctx, []*revision{tip}, func(*revision, program.Program) *comparison { return h.verdict }); err != nil {
		return none, err
	}
	h.focusOnLateCosts(tip)
	h.findFixedLeaks(tip)
	h.code = h.Reference.About().Code()
	if err := h.compareEach(ctx, h.revisions, h.firstComparison); err != nil {
		return none, err
	}
	// Measure a commit that follows a broken one even if its code looks unchanged: the fix may be just an import.
	for i, r := range h.revisions[1:] {
		if h.revisions[i].Broken && r.Skipped != "" && !r.Broken {
			r.Skipped, h.code = "", nil
			if err := h.compareEach(ctx, []*revision{r}, h.firstComparison); err != nil {
				return none, err
			}
		}
	}
	for range confirmRounds {
		open := h.commitsToConfirm()
		err := h.compareEach(ctx, slices.DeleteFunc(slices.Clone(h.revisions), func(r *revision) bool { return open[r] == nil }),
			func(r *revision, _ program.Program) *comparison { return h.confirmingComparison(open[r]) })
		if err != nil {
			return none, err
		}
	}
	return h.conclude(ctx, tip), nil
}

func (h *history) listCommits(ctx context.Context) error {
	commits, err := h.Repository.FirstParents(ctx, h.First, h.Last, CommitLimit+1)
	if err == nil && len(commits) > CommitLimit {
		err = fmt.Errorf("the range has over %d commits, which is the limit; take a later base", CommitLimit)
	}
	for _, commit := range commits {
		h.revisions = append(h.revisions, &revision{Commit: outcome.Commit{Commit: commit.Name, Subject: commit.Subject}})
	}
	return err
}

// A pendingRun is a comparison of one commit that has yet to be built and sampled.
type pendingRun struct {
	*revision
	candidate  program.Program
	comparison *comparison
	err        error
}

// compareEach runs the comparison that choose returns for each commit, if any. It compiles in batches, as one compile
// leaves cores idle. A commit that fails is marked broken. Only a fatal error is returned.
func (h *history) compareEach(ctx context.Context, revisions []*revision, choose func(*revision, program.Program) *comparison) error {
	var batch []*pendingRun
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

// prepare reads a commit. It returns nil if the commit is unreadable, is skipped or has stored evidence.
func (h *history) prepare(ctx context.Context, r *revision, choose func(*revision, program.Program) *comparison) *pendingRun {
	candidate, content, err := h.Read(ctx, r.Commit.Commit)
	if err != nil {
		r.Skipped, r.Broken = lineage.Reason(err), true
		return nil
	}
	r.content = content
	if comparison := choose(r, candidate); comparison != nil {
		result := h.store.find(r, comparison)
		if result == nil {
			return &pendingRun{revision: r, candidate: candidate, comparison: comparison}
		}
		r.results = append(r.results, result)
	}
	candidate.About().Remove()
	return nil
}

func (h *history) measure(ctx context.Context, batch []*pendingRun) error {
	var compiling sync.WaitGroup
	for _, v := range batch {
		compiling.Go(func() { v.err = v.candidate.Build(ctx) })
	}
	compiling.Wait()
	for _, v := range batch {
		if v.err == nil {
			v.err = h.sample(ctx, v)
		}
		v.candidate.About().Remove()
		if ctx.Err() != nil || errors.Is(v.err, experiment.ErrCannotWrite) {
			return cmp.Or(context.Cause(ctx), v.err)
		} else if v.err != nil && len(v.results) == 0 {
			v.Skipped, v.Broken = lineage.Reason(v.err), true
		}
	}
	return nil
}

func (h *history) sample(ctx context.Context, v *pendingRun) error {
	// Write to a temporary name and then rename, because another run may be measuring the same commit.
	spec, path := v.comparison.spec, h.store.path(v.revision, v.comparison)
	spec.Output = experiment.Output{Path: path + "." + rand.Text() + ".partial", Flag: "--results"}
	defer os.Remove(spec.Output.Path)
	result, err := h.Run(ctx, h.Against(v.candidate), spec)
	if err == nil {
		err = os.Rename(spec.Output.Path, path)
	}
	if err == nil {
		v.results, v.Evidence = append(v.results, result), append(v.Evidence, filepath.Base(path))
		h.store.measured++
	}
	return err
}

// unchanged reports whether the candidate's engine code equals h.code, and then stores it in h.code.
func (h *history) unchanged(candidate program.Program) bool {
	earlier := h.code
	h.code = candidate.About().Code()
	if earlier == nil || h.IsHost {
		return false
	}
	changed, unpinned := h.code.Diff(earlier)
	return len(changed)+len(unpinned) == 0
}

func (h *history) conclude(ctx context.Context, tip *revision) Result {
	found := &outcome.History{
		Verdict: evidence.Error, Base: outcome.Commit{Commit: h.First, Cells: []evidence.Cell{}}, Cells: []evidence.Cell{},
		Results: h.store.dir, Measured: h.store.measured, Error: tip.Skipped, Failures: []evidence.Failure{},
	}
	found.Base.Subject, _ = h.Repository.Subject(ctx, h.First)
	var gates *evidence.Gates
	var verdict *gate.Result
	if len(tip.results) > 0 {
		verdict = tip.results[0]
		found.Verdict, found.Cells = verdict.Verdict, verdict.Cells
		found.Failures, gates = append(found.Failures, verdict.Failures...), &verdict.Policy.Gates
	}
	for _, r := range h.revisions {
		found.Commits = append(found.Commits, h.summary(r, gates))
	}
	found.Curves = h.curves()
	return Result{found, verdict}
}
