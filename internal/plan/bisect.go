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
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/git"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
)

// A Bisection is the plan of `bisect`. Its comparison selects one workload.
type Bisection struct {
	Comparison
	// Repo is the engine's folder in a repository, or for Go benchmarks that of the host module. Good and Bad are refs of that.
	Repo, Good, Bad string
}

type bisector struct {
	*Workspace
	Bisection
	comparison checkedComparison
	repository git.Repository
	reference  *builtSide
	search     outcome.Search
	// variesHost is set if the commits are those of a host module, and not of an engine.
	variesHost bool
	// byContent spares commits that leave the engine's source as it was.
	byContent map[string]*gate.Result
}

// Bisect finds the first commit that breaks a ceiling against the good one.
func (w *Workspace) Bisect(ctx context.Context, request Bisection) (_ *outcome.Search, err error) {
	b := &bisector{Workspace: w, Bisection: request, byContent: map[string]*gate.Result{}}
	if !w.Benchmarks.On() { // A mistake is told before the first build.
		if _, err := request.checked(false); err != nil {
			return nil, err
		}
	}
	good, bad, err := b.ends(ctx)
	if err != nil {
		return nil, err
	}
	if err := b.buildReference(ctx, good); err != nil {
		return nil, fmt.Errorf("--good: %w", err)
	}
	if b.comparison, err = b.checked(false); err != nil {
		return nil, err
	}
	b.search = outcome.Search{
		Workload: b.comparison.workloads[0].Name, Verdict: evidence.Inconclusive, Suspects: []outcome.Step{},
	}
	atGood, err := b.judge(ctx, good)
	if err != nil {
		return nil, fmt.Errorf("--good: %w", err)
	}
	b.search.Cells = atGood.Cells
	if atGood.Verdict != evidence.Pass {
		return &b.search, nil
	}
	atBad, err := b.judge(ctx, bad)
	if err != nil {
		return nil, fmt.Errorf("--bad: %w", err)
	}
	b.search.Cells = atBad.Cells
	if atBad.Verdict != evidence.Regression {
		b.search.Verdict = atBad.Verdict
		return &b.search, nil
	}

	// Only the metrics that fail at the bad end can tell the commits apart.
	b.comparison.Gates.Metrics = nil
	for _, cell := range atBad.With(evidence.Regression) {
		b.comparison.Gates.Metrics = append(b.comparison.Gates.Metrics, cell.Metric)
	}
	return &b.search, b.narrow(ctx, []string{good}, bad)
}

func (b *bisector) ends(ctx context.Context) (good, bad string, err error) {
	if b.repository, err = git.Open(ctx, b.Repo); err != nil {
		return "", "", fmt.Errorf("%w; --repo takes the engine's folder in a clone", err)
	}
	good, noGood := b.repository.Commit(ctx, b.Good)
	bad, noBad := b.repository.Commit(ctx, b.Bad)
	if err := errors.Join(noGood, noBad); err != nil {
		return "", "", err
	}
	if good == bad || !b.repository.IsAncestor(ctx, good, bad) {
		return "", "", fmt.Errorf("--bad %s does not come after --good %s; swap them, take their `git merge-base` as good, "+
			"or complete a shallow clone with `git fetch --unshallow`", b.Bad, b.Good)
	}
	return good, bad, b.findGo(ctx)
}

func (b *bisector) buildReference(ctx context.Context, good string) (err error) {
	if b.Benchmarks.On() {
		source, err := engine.Open(ctx, b.Repo)
		b.variesHost = err != nil ||
			!slices.ContainsFunc(slices.Collect(maps.Values(source.Modules[0].Files)), engine.DeclaresState)
	}
	if b.reference, err = b.sideAt(ctx, side.Reference, good); err != nil {
		return err
	}
	if err := b.buildWorker(ctx, b.reference, b.cache); err != nil || !b.Benchmarks.On() {
		return err
	}
	b.Selection.Benchmarks, err = b.findBenchmarks(ctx, b.reference)
	return err
}

func (b *bisector) sideAt(ctx context.Context, of side.Side, commit string) (*builtSide, error) {
	if b.variesHost {
		*b.Benchmarks.Hosts.At(of) = b.Repo + "@" + commit
		return b.snapshot(ctx, of, "")
	}
	return b.snapshot(ctx, of, b.Repo+"@"+commit)
}

func (b *bisector) narrow(ctx context.Context, good []string, bad string) error {
	for {
		suspects, err := b.repository.Suspects(ctx, bad, good)
		if err != nil {
			return err
		}
		next := slices.IndexFunc(suspects, func(commit string) bool { return b.stepOf(commit) == nil })
		if next < 0 {
			for _, commit := range suspects {
				b.search.Suspects = append(b.search.Suspects, *b.stepOf(commit))
			}
			if len(suspects) == 1 {
				b.search.Verdict = evidence.Regression
			}
			return nil
		}
		switch result, err := b.judge(ctx, suspects[next]); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
		case result.Verdict == evidence.Pass:
			good = append(good, suspects[next])
		case result.Verdict == evidence.Regression:
			bad = suspects[next]
		}
	}
}

func (b *bisector) stepOf(commit string) *outcome.Step {
	if at := slices.IndexFunc(b.search.Steps, func(s outcome.Step) bool { return s.Commit == commit }); at >= 0 {
		return &b.search.Steps[at]
	}
	return nil
}

// judge compares one commit with the good one, and notes the step.
func (b *bisector) judge(ctx context.Context, commit string) (*gate.Result, error) {
	b.Meter.Phase(fmt.Sprintf("trying %.12s", commit), 0)
	step := outcome.Step{Commit: commit}
	step.Subject, _ = b.repository.Subject(ctx, commit)
	result, err := b.compareCommit(ctx, commit)
	if err != nil {
		step.Skipped = strings.Join(strings.Fields(err.Error()), " ")
	} else if gated := result.Where(func(c evidence.Cell) bool { return c.Status == result.Verdict }); len(gated) > 0 {
		step.Status, step.Worst = result.Verdict, &gated[0]
	}
	b.search.Steps = append(b.search.Steps, step)
	return result, err
}

func (b *bisector) compareCommit(ctx context.Context, commit string) (*gate.Result, error) {
	candidate, err := b.sideAt(ctx, side.Candidate, commit)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(candidate.dir)
	if result, known := b.byContent[candidate.engine.Digest]; known && !b.variesHost {
		return result, nil
	}
	if err := b.buildWorker(ctx, candidate, b.cache); err != nil {
		return nil, err
	}
	result, err := b.compareAll(ctx, b.comparison, side.Pair[*builtSide]{Candidate: candidate, Reference: b.reference})
	if err == nil {
		b.byContent[candidate.engine.Digest] = result
	}
	return result, err
}
