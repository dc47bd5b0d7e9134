package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/git"
	"github.com/embedbench/embedbench/internal/side"
)

// A lineage is a range of commits, each of which can be compared with the first. bisect and history walk one.
type lineage struct {
	*Workspace
	// repo is the engine's folder in a repository, or for Go benchmarks that of the host module.
	repo       string
	repository git.Repository
	// first and last are the full names of the range's ends.
	first, last string
	// variesHost is set if the commits are those of a host module, and not of an engine.
	variesHost bool
	// reference is the first commit, and comparison what is run against it. start sets both.
	reference  *builtSide
	comparison checkedComparison
}

var errNotAfter = errors.New("swap them, start from their `git merge-base`, or complete a shallow clone with `git fetch --unshallow`")

// openLineage finds the ends of a range. Its error is errNotAfter if the last does not descend from the first.
func (w *Workspace) openLineage(ctx context.Context, repo, first, last string) (l *lineage, err error) {
	l = &lineage{Workspace: w, repo: repo}
	if l.repository, err = git.Open(ctx, repo); err != nil {
		return nil, fmt.Errorf("%w; --repo takes the engine's folder in a clone", err)
	}
	var noFirst, noLast error
	l.first, noFirst = l.repository.Commit(ctx, first)
	l.last, noLast = l.repository.Commit(ctx, last)
	if err := errors.Join(noFirst, noLast); err != nil {
		return nil, err
	}
	if l.first == l.last || !l.repository.IsAncestor(ctx, l.first, l.last) {
		return nil, errNotAfter
	}
	return l, w.findGo(ctx)
}

// start builds the first commit and lists the workloads. What is wrong with that commit is told under a label.
func (l *lineage) start(ctx context.Context, c Comparison, label string) error {
	err := l.selectAround(func() (err error) {
		l.comparison, err = l.checked(c, c.Selection.Only == "")
		return err
	}, func() (err error) {
		if err := l.buildReference(ctx); err != nil {
			return fmt.Errorf("%s: %w", label, err)
		}
		if l.Benchmarks.On() {
			c.Selection.Benchmarks, err = l.findBenchmarks(ctx, l.reference)
		}
		return err
	})
	if err == nil {
		l.comparison.baseline, err = l.baselineOf(ctx, l.against(l.reference))
	}
	return err
}

func (l *lineage) buildReference(ctx context.Context) (err error) {
	if l.Benchmarks.On() {
		source, err := engine.Open(ctx, l.repo)
		if err != nil && !errors.Is(err, engine.ErrNoEngine) {
			return err
		}
		l.variesHost = err != nil || !slices.ContainsFunc(slices.Collect(maps.Values(source.Modules[0].Files)), engine.DeclaresState)
	}
	if l.variesHost && l.Benchmarks.HostGiven && !sameFolder(l.Benchmarks.Hosts.Candidate, l.repo) {
		return fmt.Errorf("--repo %s holds no engine, so its commits are the host, and --host would do nothing; drop --host, "+
			"or name the engine's folder with --repo", l.repo)
	}
	if l.reference, err = l.sideAt(ctx, side.Reference, l.first); err != nil {
		return err
	}
	return l.buildWorker(ctx, l.reference, l.cache)
}

// sideAt reads a commit, and lays out its build.
func (l *lineage) sideAt(ctx context.Context, of side.Side, commit string) (*builtSide, error) {
	if l.variesHost {
		*l.Benchmarks.Hosts.At(of) = l.repo + "@" + commit
		return l.snapshot(ctx, of, "")
	}
	return l.snapshot(ctx, of, l.repo+"@"+commit)
}

// against pairs a commit with the first.
func (l *lineage) against(candidate *builtSide) side.Pair[*builtSide] {
	return side.Pair[*builtSide]{Candidate: candidate, Reference: l.reference}
}

// inOneLine is an error as the reason for skipping a commit.
func inOneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }

func sameFolder(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
