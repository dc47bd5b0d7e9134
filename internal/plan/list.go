package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/change"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/outcome"
)

// List is the plan of `list`. It builds nothing, unless it is to list Go benchmarks.
func (w *Workspace) List(ctx context.Context, selection catalog.Selection) (listings []outcome.Listing, err error) {
	if w.Benchmarks.On() {
		if _, selection.Benchmarks, err = w.singleHost(ctx, ""); err != nil {
			return nil, err
		}
	}
	workloads, err := selection.Workloads()
	for _, workload := range workloads {
		entry := catalog.EntryOf(workload)
		switch workload.Kind {
		case evidence.Script:
			entry.Suite, entry.Unit = string(evidence.Script), workload.Path
		case evidence.Benchmark:
			entry.Suite, entry.Unit = "go", "An iteration in "+workload.Package
		}
		listings = append(listings, outcome.Listing{
			Name: workload.Name, Suite: entry.Suite, Unit: entry.Unit,
			Kind: workload.Kind, GCMode: workload.GCMode, Locked: workload.Locked, Units: entry.Units,
		})
	}
	return listings, err
}

// A Lookup is the plan of `list --function`.
type Lookup struct {
	// Engine is "" for the frozen reference, or for a host module's own engine.
	Engine    string
	Selection catalog.Selection
	// Function selects the functions to list, as [change.Code.Find] does.
	Function string
}

// LookUp finds the workloads that run some of an engine's functions.
func (w *Workspace) LookUp(ctx context.Context, l Lookup) (functions []outcome.Coverage, err error) {
	b, err := w.buildOne(ctx, l.Engine)
	if err == nil && w.Benchmarks.On() {
		l.Selection.Benchmarks, err = w.findBenchmarks(ctx, b)
	}
	if err != nil {
		return nil, err
	}
	workloads, err := l.Selection.Workloads()
	if err != nil {
		return nil, err
	}
	workloads = slices.DeleteFunc(workloads, func(w evidence.Workload) bool { return b.subject.Lacks(w) != "" })
	code := change.Read(b.engine, b.settings)
	numbers, err := code.Find(l.Function)
	if err != nil {
		return nil, fmt.Errorf("--function: %w", err)
	}
	traces, err := w.trace(ctx, b, code, workloads)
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
