// Package bisect finds the first commit that breaks a workload's limits.
package bisect

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/lineage"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/stats"
)

// Options name the range. Repo is the folder of the engine or the host in a repository, and Good and Bad are refs of it.
type Options struct{ Repo, Good, Bad string }

type bisector struct {
	*lineage.Range
	search outcome.Bisection
	// results has the result of each compared commit, by hash.
	results map[string]*gate.Result
	// byContent has the same results by what was built, so that a commit which changes no source is not measured.
	byContent map[string]*gate.Result
}

// Run compares commits with the good one, on the one workload that the request selects.
func Run(ctx context.Context, lab *experiment.Lab, request experiment.Request, o Options) (*outcome.Bisection, error) {
	commits, err := lineage.Open(ctx, lab, request, o.Repo, o.Good, o.Bad)
	if err == nil {
		err = commits.Start(ctx, "--good")
	}
	if err != nil {
		return nil, err
	}
	b := &bisector{Range: commits, results: map[string]*gate.Result{}, byContent: map[string]*gate.Result{}}
	good, bad := b.First, b.Last
	b.search = outcome.Bisection{
		Workload: b.Spec.Workloads[0].Name, Verdict: evidence.Inconclusive, Suspects: []outcome.Step{},
	}
	atGood, err := b.judge(ctx, good)
	if err != nil {
		return nil, fmt.Errorf("--good: %w", err)
	}
	b.search.Cells, b.search.Config = atGood.Cells, atGood.Policy.Config
	if atGood.Verdict != evidence.Pass {
		return &b.search, nil
	}
	atBad, err := b.judge(ctx, bad)
	if err != nil {
		return nil, fmt.Errorf("--bad: %w", err)
	}
	b.search.Cells, b.search.Accepted = atBad.Cells, atBad.AcceptedCosts()
	if atBad.Verdict != evidence.Regression {
		b.search.Verdict = atBad.Verdict
		return &b.search, nil
	}

	// Only the metrics that fail at the bad end can tell the commits apart.
	b.Spec.Gates.Metrics = nil
	for _, cell := range atBad.With(evidence.Regression) {
		b.Spec.Gates.Metrics = append(b.Spec.Gates.Metrics, cell.Metric)
	}
	if err := b.narrow(ctx, []string{good}, bad); err != nil {
		return nil, err
	}
	b.search.Gradual = b.gradualRise(atBad.With(evidence.Regression)[0])
	return &b.search, nil
}

// gradualRise describes the worst cell's rise if it crossed its ceiling in several small steps, or returns nil.
func (b *bisector) gradualRise(worst evidence.Cell) *outcome.Rise {
	rise := &outcome.Rise{Metric: worst.Metric, Whole: worst.RatioOrInf(), Before: 1}
	ratios, firstBad := []float64{1}, math.Inf(1)
	for _, result := range b.results {
		if c := result.Cell(worst.Workload, worst.Metric); c != nil && c.Status == evidence.Regression {
			firstBad = min(firstBad, c.RatioOrInf())
		} else if c != nil {
			ratios, rise.Before = append(ratios, c.RatioOrInf()), max(rise.Before, c.RatioOrInf())
		}
	}
	ratios = stats.Sorted(append(ratios, firstBad))
	largest := 1.0
	for i := 1; i < len(ratios); i++ {
		largest = max(largest, ratios[i]/ratios[i-1])
	}
	// One step that makes nearly all of the rise is to blame, even if it is too near the ceiling to fail for certain.
	const nearlyAll = 0.75
	if worst.Ratio == nil || !(largest <= worst.Ceiling && largest < math.Pow(firstBad, nearlyAll)) {
		return nil
	}
	return rise
}

func (b *bisector) narrow(ctx context.Context, good []string, bad string) error {
	for {
		suspects, err := b.Repository.Suspects(ctx, bad, good)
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

// judge compares one commit with the good one, and appends it to the search's steps.
func (b *bisector) judge(ctx context.Context, commit string) (*gate.Result, error) {
	b.Meter.Phase(fmt.Sprintf("trying %.12s", commit), 0)
	step := outcome.Step{Commit: commit}
	step.Subject, _ = b.Repository.Subject(ctx, commit)
	result, err := b.compareCommit(ctx, commit)
	if err != nil {
		step.Skipped = lineage.Reason(err)
	} else if gated := result.Where(func(c evidence.Cell) bool { return c.Status == result.Verdict }); len(gated) > 0 {
		step.Status, step.Worst, b.results[commit] = result.Verdict, &gated[0], result
	}
	b.search.Steps = append(b.search.Steps, step)
	return result, err
}

func (b *bisector) compareCommit(ctx context.Context, commit string) (*gate.Result, error) {
	candidate, content, err := b.Read(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer candidate.About().Remove()
	if b.byContent[content] == nil {
		if err = candidate.Build(ctx); err == nil {
			b.byContent[content], err = b.RunAll(ctx, b.Against(candidate), b.Spec)
		}
	}
	return b.byContent[content], err
}
