package plan

import (
	"context"

	"github.com/embedbench/embedbench/internal/catalog"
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
