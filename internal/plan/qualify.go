package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/suggest"
	"github.com/embedbench/embedbench/internal/worker"
)

// A Qualification is the plan of `qualify`.
type Qualification struct {
	// Binaries are the paths of the workers, and Claims what the user says that they are.
	Binaries side.Pair[string]
	Claims   side.Pair[provenance.Claim]
	// Manifest, if set, fills in whatever of Binaries and Claims is empty.
	Manifest  string
	Selection catalog.Selection
	Gates     evidence.Gates
	Output    Output

	// Runs pairs of each workload are judged, after Warmups that are thrown away.
	Runs, Warmups int
	// Scale multiplies the catalog's units.
	Scale float64
	// LeakTime bounds one leak sample.
	LeakTime time.Duration

	// built is what the manifest says of each worker. It is empty for a worker that is in none.
	built side.Pair[outcome.Built]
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
		if strings.EqualFold(q.Claims.Of(of).SHA256, built.SHA256) { // Otherwise the user has named another worker.
			*q.built.At(of) = built
		}
	}
	return nil
}

// workloads lists the selection, with the metrics that a qualification has.
func (q *Qualification) workloads() ([]evidence.Workload, error) {
	workloads, err := q.Selection.Workloads()
	for i := range workloads {
		workloads[i].Metrics = slices.DeleteFunc(workloads[i].Metrics, func(m metric.Metric) bool { return !m.Spec().Qualifies })
	}
	return workloads, err
}

// Qualify makes a run of fixed size with two ready workers. It builds and downloads nothing.
func (w *Workspace) Qualify(ctx context.Context, q Qualification) (*gate.Result, error) {
	workloads, err := q.workloads()
	if err != nil {
		return nil, err
	}
	builtIn := evidence.Names(catalog.BuiltIn())
	var idle []string
	q.Gates, idle = gate.Applicable(q.Gates, workloads, func(name string) bool {
		return slices.Contains(builtIn, name) || !suggest.IsNear(name, builtIn)
	})
	required := evidence.Names(catalog.InSuite(catalog.Core))
	err = errors.Join(q.applyManifest(), gate.CheckQualification(q.Gates, q.Runs, workloads, required),
		gate.CheckGates(q.Gates, workloads), q.Output.check())
	if err != nil {
		return nil, err
	}
	subjects, err := w.stageWorkers(ctx, q)
	if err != nil {
		return nil, err
	}
	layouts, layoutRecords, err := w.stageLayouts(ctx, q, subjects)
	if err != nil {
		return nil, err
	}

	policy, runnable, err := w.startPolicy(subjects, workloads)
	if err != nil {
		return nil, err
	} else if len(runnable) == 0 {
		return nil, nothingRunnable(policy)
	}
	if policy.Config != nil {
		policy.Config.Idle = idle
	}
	policy.Gates, policy.Scale, policy.Required = q.Gates, q.Scale, required
	policy.Workloads = w.sampler.AtScale(runnable, q.Scale)
	policy.Rule = evidence.Rule{
		Kind: evidence.Fixed, Version: evidence.RuleVersion,
		Pairs: q.Runs, Warmups: q.Warmups, Samples: 2 * q.Runs * len(runnable), Summaries: len(runnable),
	}
	sample := func(ctx context.Context, recorder *collect.Recorder) error {
		if err := recorder.Out.Write(layoutRecords...); err != nil {
			return err
		}
		if err := w.sampler.Fixed(ctx, recorder, layouts); err != nil {
			return err
		}
		return w.sampler.Leaks(ctx, recorder, q.LeakTime)
	}
	return w.record(ctx, recording{
		policy: policy, output: q.Output, failFast: true, sample: sample, causes: causeSearch{leaks: true},
	})
}

// stageWorkers copies both workers, and verifies the copies.
func (w *Workspace) stageWorkers(ctx context.Context, q Qualification) (subjects side.Pair[*provenance.Subject], err error) {
	for _, of := range side.Both {
		if q.Binaries.Of(of) == "" {
			return subjects, fmt.Errorf("name the %s worker with --%s, or pass the --manifest of `embedbench build`", of, of)
		}
		if *subjects.At(of), err = w.stage(ctx, of, q.Binaries.Of(of), string(of)); err != nil {
			return subjects, err
		}
	}
	// A smoke run needs no provenance, but what it is told must be whole and true.
	if gate.AnyOn(q.Gates) || q.Claims != (side.Pair[provenance.Claim]{}) {
		err = provenance.Verify(ctx, subjects, q.Claims)
	}
	return subjects, err
}

// stageLayouts copies and verifies a layout for each run, as far as the manifest has
// them. The first is the workers themselves. A side with fewer starts again at that.
func (w *Workspace) stageLayouts(ctx context.Context, q Qualification, subjects side.Pair[*provenance.Subject]) (
	layouts []collect.Layout, records []evidence.Record, err error,
) {
	layouts = make([]collect.Layout, min(q.Runs, 1+max(len(q.built.Candidate.Layouts), len(q.built.Reference.Layouts))))
	for _, of := range side.Both {
		listed := q.built.Of(of).Layouts
		binaries, seeds := []worker.Binary{subjects.Of(of).Binary}, []int64{q.built.Of(of).Seed}
		for i, built := range listed[:min(len(listed), len(layouts)-1)] {
			staged, err := w.stage(ctx, of, built.Path, fmt.Sprintf("%s-%d", of, i+2))
			if err == nil {
				err = subjects.Of(of).CheckLayout(staged, built.Path, built.SHA256)
			}
			if err != nil {
				return nil, nil, err
			}
			binaries, seeds = append(binaries, staged.Binary), append(seeds, built.Seed)
		}
		for i := range layouts {
			at := i % len(binaries)
			layouts[i].Number, *layouts[i].Workers.At(of) = i+1, binaries[at]
			records = append(records, evidence.Layout{Number: i + 1, Side: of, Seed: seeds[at], SHA256: binaries[at].SHA256})
		}
	}
	return layouts, records, nil
}
