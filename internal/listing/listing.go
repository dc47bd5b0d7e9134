// Package listing lists the selected workloads, or those that run one of an engine's functions.
package listing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

// Workloads lists the selected workloads. It builds only for Go benchmarks, which the test binaries must list.
func Workloads(ctx context.Context, lab *experiment.Lab, r experiment.Request) (listings []outcome.Listing, err error) {
	selected, err := r.Builder.Select(ctx, r.Selection, lab.Sides(ctx, r.Builder, r.Versions, side.Candidate))
	for _, w := range selected.Workloads {
		entry := catalog.EntryOf(w)
		if w.Package != "" {
			entry.Suite, entry.Unit = "go", "An iteration in "+w.Package
		}
		listings = append(listings, outcome.Listing{
			Name: w.Name, Suite: cmp.Or(entry.Suite, string(w.Kind)), Unit: cmp.Or(entry.Unit, w.Path),
			Kind: w.Kind, GCMode: w.GCMode, Locked: w.Locked, Units: entry.Units,
		})
	}
	return listings, err
}

// Functions finds the workloads that run each of the engine's functions that a name matches, as in [change.Code.Find].
func Functions(ctx context.Context, lab *experiment.Lab, r experiment.Request, name string) (functions []outcome.Coverage, err error) {
	programs, spec, err := r.Prepare(ctx, lab.Sides(ctx, r.Builder, r.Versions, side.Candidate))
	if err != nil {
		return nil, err
	}
	about := programs.Candidate.About()
	workloads := slices.DeleteFunc(spec.Workloads, func(w workload.Workload) bool { return about.Subject.Lacks(w) != "" })
	code := about.Code()
	numbers, err := code.Find(name)
	if err != nil {
		return nil, fmt.Errorf("--function: %w", err)
	}
	traces, err := lab.Trace(ctx, programs.Candidate, code, workloads)
	for _, trace := range traces {
		err = cmp.Or(err, trace.Err)
	}
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		found := outcome.Coverage{Function: code.Functions[number].Function, Workloads: []string{}, SetUp: []string{}}
		for i, trace := range traces {
			if timed, setUp := trace.Runs(number); timed {
				found.Workloads = append(found.Workloads, workloads[i].Name)
			} else if setUp {
				found.SetUp = append(found.SetUp, workloads[i].Name)
			}
		}
		functions = append(functions, found)
	}
	return functions, nil
}
