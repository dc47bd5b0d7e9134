// Package qualify is the release gate. Build writes two workers, and Run verifies them and takes a fixed number of samples.
package qualify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/sizing"
	"github.com/embedbench/embedbench/internal/suggest"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// Options name the workers, and say how many samples to take.
type Options struct {
	// Binaries are the paths of the workers. Claims are their expected provenance.
	Binaries side.Pair[string]
	Claims   side.Pair[provenance.Claim]
	// Manifest, if set, fills in whatever of Binaries and Claims is empty.
	Manifest string

	// Runs is the number of pairs judged for each workload. Warmups is the number discarded before them.
	Runs, Warmups int
	// Scale multiplies the catalog's units.
	Scale float64

	// built is each worker's manifest entry, or zero if it has none.
	built side.Pair[outcome.Built]
}

func (q *Options) applyManifest() error {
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

// qualifyingSuites are what --suite all stands for here.
const qualifyingSuites = catalog.Core + "," + catalog.Host + "," + catalog.Language

// Run qualifies two workers. It builds and downloads nothing.
func Run(ctx context.Context, lab *experiment.Lab, r experiment.Request, q Options) (*gate.Result, error) {
	// The server suite needs every core and long runs, which the fixed rule does not have.
	if suites := strings.Split(r.Selection.Suite, ","); slices.Contains(suites, catalog.Server) {
		return nil, errors.New("qualify cannot run the server suite; judge it with `embedbench compare --suite server`")
	} else if slices.Contains(suites, catalog.All) {
		r.Selection.Suite = strings.Replace(r.Selection.Suite, catalog.All, qualifyingSuites, 1)
	}
	selected, err := r.Selection.Select()
	if err != nil {
		return nil, err
	}
	for _, w := range selected.Workloads {
		w.Metrics = slices.DeleteFunc(slices.Clone(w.Metrics), func(m metric.Metric) bool { return !m.Spec().Qualifies })
		r.Workloads = append(r.Workloads, w)
	}
	builtIn, required := workload.Names(catalog.BuiltIn()), workload.Names(catalog.InSuite(catalog.Core))
	r.Gates, r.Unused = gate.Applicable(r.Gates, r.Workloads, func(name string) bool {
		return slices.Contains(builtIn, name) || !suggest.IsNear(name, builtIn)
	})
	err = errors.Join(q.applyManifest(), gate.CheckQualification(r.Gates, q.Runs, r.Workloads, required),
		gate.CheckGates(r.Gates, r.Workloads), r.Output.Check())
	if err != nil {
		return nil, err
	}
	subjects, err := q.stageWorkers(ctx, lab, gate.AnyOn(r.Gates))
	if err != nil {
		return nil, err
	}
	layouts, layoutRecords, err := q.stageLayouts(ctx, lab, subjects)
	if err != nil {
		return nil, err
	}
	recording, err := lab.Start(subjects, r.Spec)
	if err != nil {
		return nil, err
	}
	policy, sampler, count := &recording.Policy, recording.Sampler, len(recording.Runnable)
	policy.Scale, policy.Required, policy.Workloads = q.Scale, required, sizing.AtScale(sampler, recording.Runnable, q.Scale)
	policy.Rule = evidence.Rule{
		Kind: evidence.Fixed, Version: evidence.RuleVersion, Pairs: q.Runs, Warmups: q.Warmups, Samples: 2 * q.Runs * count, Summaries: count,
	}
	recording.FailFast, recording.ExplainLeaks = true, true
	return recording.Record(ctx, func(ctx context.Context, recorder *collect.Recorder) error {
		if err := recorder.Out.Write(layoutRecords...); err != nil {
			return err
		}
		if err := sampler.Fixed(ctx, recorder, layouts); err != nil {
			return err
		}
		return sampler.Leaks(ctx, recorder, r.LeakTime)
	})
}

// stageWorkers copies both workers, and verifies the copies.
func (q *Options) stageWorkers(ctx context.Context, lab *experiment.Lab, gated bool) (subjects side.Pair[*provenance.Subject], err error) {
	for _, of := range side.Both {
		if q.Binaries.Of(of) == "" {
			return subjects, fmt.Errorf("name the %s worker with --%s, or pass the --manifest of `embedbench build`", of, of)
		}
		if *subjects.At(of), err = lab.Stage(ctx, of, q.Binaries.Of(of), string(of)); err != nil {
			return subjects, err
		}
	}
	// A run without gates needs no provenance, but any claims that it is given are still verified.
	if gated || q.Claims != (side.Pair[provenance.Claim]{}) {
		err = provenance.Verify(ctx, subjects, q.Claims)
	}
	return subjects, err
}

// stageLayouts copies and verifies the manifest's layouts, at most one for each run. Layout 1 is the main worker. A side
// with fewer layouts than the other cycles through its own.
func (q *Options) stageLayouts(ctx context.Context, lab *experiment.Lab, subjects side.Pair[*provenance.Subject]) (
	layouts []collect.Layout, records []evidence.Record, err error,
) {
	layouts = make([]collect.Layout, min(q.Runs, 1+max(len(q.built.Candidate.Layouts), len(q.built.Reference.Layouts))))
	for _, of := range side.Both {
		listed := q.built.Of(of).Layouts
		binaries, seeds := []worker.Binary{subjects.Of(of).Binary}, []int64{q.built.Of(of).Seed}
		for i, built := range listed[:min(len(listed), len(layouts)-1)] {
			staged, err := lab.Stage(ctx, of, built.Path, fmt.Sprintf("%s-%d", of, i+2))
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
