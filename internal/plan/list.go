package plan

import (
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/outcome"
)

// List is the plan of `list`.
func List(selection catalog.Selection) (listings []outcome.Listing, err error) {
	workloads, err := selection.Workloads()
	for _, w := range workloads {
		entry := catalog.EntryOf(w)
		if w.Kind == evidence.Script {
			entry.Suite, entry.Unit = string(evidence.Script), w.Path
		}
		listings = append(listings, outcome.Listing{
			Name: w.Name, Suite: entry.Suite, Unit: entry.Unit, Kind: w.Kind, GCMode: w.GCMode, Locked: w.Locked, Units: entry.Units,
		})
	}
	return listings, err
}
