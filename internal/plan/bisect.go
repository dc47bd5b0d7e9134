package plan

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/git"
	"github.com/embedbench/embedbench/internal/side"
)

// A Bisection is the plan of `bisect`. Its comparison selects one workload.
type Bisection struct {
	Comparison
	Repo, Good, Bad string
}

// A Step is one commit and how it did against the good one.
type Step struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	// Status is empty for a commit that was skipped, or never tried.
	Status  evidence.Status `json:"status,omitempty"`
	Worst   *evidence.Cell  `json:"worst,omitempty"`
	Skipped string          `json:"skipped,omitempty"`
}

// A Search is the outcome of a bisection.
type Search struct {
	// Verdict is Regression when one commit was found, and Pass when the bad end passes.
	Verdict  evidence.Status `json:"verdict"`
	Workload string          `json:"workload"`
	// Cells are those of the bad end.
	Cells []evidence.Cell `json:"cells"`
	Steps []Step          `json:"steps"`
	// Suspects has the first bad commit, or all that may be it.
	Suspects []Step `json:"suspects"`
}

type bisector struct {
	*Workspace
	Bisection
	trial      trial
	repository git.Repository
	reference  *contender
	search     Search
	// byContent spares commits that leave the engine's source as it was.
	byContent map[string]*gate.Result
}

// Bisect finds the first commit that breaks a ceiling against the good one.
func (w *Workspace) Bisect(ctx context.Context, request Bisection) (_ *Search, err error) {
	b := &bisector{Workspace: w, Bisection: request, byContent: map[string]*gate.Result{}}
	if b.trial, err = request.trial(); err != nil {
		return nil, err
	}
	good, bad, err := b.ends(ctx)
	if err != nil {
		return nil, err
	}
	b.search = Search{Workload: b.trial.workloads[0].Name, Verdict: evidence.Inconclusive, Suspects: []Step{}}
	if b.reference, err = w.snapshot(ctx, side.Reference, b.Repo+"@"+good); err == nil {
		err = w.admit(ctx, b.reference, w.cache)
	}
	if err != nil {
		return nil, fmt.Errorf("--good: %w", err)
	}
	atGood, err := b.judge(ctx, good)
	if err != nil {
		return nil, fmt.Errorf("--good: %w", err)
	} else if b.search.Cells = atGood.Cells; atGood.Verdict != evidence.Pass {
		return &b.search, nil
	}
	atBad, err := b.judge(ctx, bad)
	if err != nil {
		return nil, fmt.Errorf("--bad: %w", err)
	} else if b.search.Cells = atBad.Cells; atBad.Verdict != evidence.Regression {
		b.search.Verdict = atBad.Verdict
		return &b.search, nil
	}

	// Only the metrics that fail at the bad end can tell the commits apart.
	b.trial.Gates.Metrics = nil
	for _, cell := range atBad.With(evidence.Regression) {
		b.trial.Gates.Metrics = append(b.trial.Gates.Metrics, cell.Metric)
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

func (b *bisector) stepOf(commit string) *Step {
	if at := slices.IndexFunc(b.search.Steps, func(s Step) bool { return s.Commit == commit }); at >= 0 {
		return &b.search.Steps[at]
	}
	return nil
}

// judge compares one commit with the good one, and notes the step.
func (b *bisector) judge(ctx context.Context, commit string) (*gate.Result, error) {
	b.Meter.Phase(fmt.Sprintf("trying %.12s", commit), 0)
	step := Step{Commit: commit}
	step.Subject, _ = b.repository.Subject(ctx, commit)
	result, err := b.compare(ctx, commit)
	if err != nil {
		step.Skipped = strings.Join(strings.Fields(err.Error()), " ")
	} else if gated := result.Where(func(c evidence.Cell) bool { return c.Status == result.Verdict }); len(gated) > 0 {
		step.Status, step.Worst = result.Verdict, &gated[0]
	}
	b.search.Steps = append(b.search.Steps, step)
	return result, err
}

func (b *bisector) compare(ctx context.Context, commit string) (*gate.Result, error) {
	candidate, err := b.snapshot(ctx, side.Candidate, b.Repo+"@"+commit)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(candidate.dir)
	if result, known := b.byContent[candidate.Engine.Digest]; known {
		return result, nil
	}
	if err := b.admit(ctx, candidate, b.cache); err != nil {
		return nil, err
	}
	result, err := b.try(ctx, b.trial, side.Pair[*contender]{Candidate: candidate, Reference: b.reference})
	if err == nil {
		b.byContent[candidate.Engine.Digest] = result
	}
	return result, err
}
