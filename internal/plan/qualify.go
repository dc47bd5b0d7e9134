package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// A Qualification is the plan of `qualify`.
type Qualification struct {
	Binaries side.Pair[string]
	Claims   side.Pair[provenance.Claim]
	// Manifest fills in whatever of Binaries and Claims is empty.
	Manifest  string
	Selection catalog.Selection
	Gates     evidence.Gates
	Output    evidence.Output

	Runs, Warmups int
	Scale         float64
	LeakTime      time.Duration
}

func (q *Qualification) applyManifest() error {
	if q.Manifest == "" {
		return nil
	}
	manifest, err := build.ReadManifest(q.Manifest)
	if err != nil {
		return err
	}
	for _, of := range side.Both {
		built, claim := manifest.Of(of), q.Claims.Of(of)
		*q.Binaries.At(of) = cmp.Or(q.Binaries.Of(of), built.Path)
		*q.Claims.At(of) = provenance.Claim{
			SHA256: cmp.Or(claim.SHA256, built.SHA256), Module: claim.Module,
			Source: cmp.Or(claim.Source, built.Source), Revision: cmp.Or(claim.Revision, built.Engine.Revision),
			Version: cmp.Or(claim.Version, built.Engine.Version), Sum: cmp.Or(claim.Sum, built.Engine.Sum),
		}
	}
	return nil
}

// stage takes a private copy of a ready worker, and asks it what it is.
func (w *Workspace) stage(ctx context.Context, of side.Side, path string) (*provenance.Subject, error) {
	binary, err := worker.Stage(of, path, filepath.Join(w.dir, string(of)))
	if err != nil {
		return nil, err
	}
	return provenance.Inspect(ctx, binary, w.Limits)
}

// Qualify makes a run of fixed size with two ready workers. It builds and downloads nothing.
func (w *Workspace) Qualify(ctx context.Context, q Qualification) (*gate.Result, error) {
	workloads, err := q.Selection.Workloads()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(q.applyManifest(), gate.CheckQualification(q.Gates, q.Runs, workloads), gate.CheckGates(q.Gates, workloads), q.Output.Check()); err != nil {
		return nil, err
	}
	var subjects side.Pair[*provenance.Subject]
	for _, of := range side.Both {
		if q.Binaries.Of(of) == "" {
			return nil, fmt.Errorf("name the %s worker with --%s, or pass the --manifest of `embedbench build`", of, of)
		}
		if *subjects.At(of), err = w.stage(ctx, of, q.Binaries.Of(of)); err != nil {
			return nil, err
		}
	}
	// A smoke run needs no provenance, but what it is told must be whole and true.
	if gate.AnyOn(q.Gates) || q.Claims != (side.Pair[provenance.Claim]{}) {
		if err := provenance.Verify(ctx, subjects, q.Claims); err != nil {
			return nil, err
		}
	}

	policy, runnable, err := w.enter(subjects, workloads)
	if err != nil {
		return nil, err
	} else if len(runnable) == 0 {
		return nil, nothingRunnable(policy)
	}
	policy.Gates, policy.Scale, policy.Workloads = q.Gates, q.Scale, collect.AtScale(runnable, q.Scale)
	policy.Rule = collect.WithRetakes(evidence.Rule{
		Kind: evidence.Fixed, Pairs: q.Runs, Warmups: q.Warmups, Samples: 2 * q.Runs * len(runnable), Summaries: len(runnable),
	})
	if gate.AnyOn(q.Gates) || q.Warmups > 0 { // A bare smoke run has no use for steady times.
		policy.Rule.Copies = collect.Copies
	}
	if err := w.sampler.StageCopies(policy.Rule.Copies); err != nil {
		return nil, err
	}
	return w.record(ctx, recording{policy: policy, output: q.Output, leakTime: q.LeakTime, sample: w.sampler.Fixed})
}
