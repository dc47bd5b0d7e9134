package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
)

// OfWorkloads lays out what `list` shows.
func OfWorkloads(listings []outcome.Listing) *Document {
	t := Table{Title: "Workloads", Columns: []Column{workloadColumn, {"suite", 6}, {"one unit", 57}}}
	locks := Table{Title: "Locked cells", Columns: []Column{workloadColumn, {"metrics", 60}},
		Caption: "Their ceilings are never above 1.10."}
	for _, w := range listings {
		t.Add(w.Name, w.Suite, w.Unit)
		if len(w.Locked) > 0 {
			locks.Add(w.Name, strings.Join(namesOf(w.Locked), " "))
		}
	}
	return &Document{Headline: Counted(len(listings), "workload"), Findings: nonEmpty(t, locks), Data: listings}
}

// OfManifest lays out what `build` wrote into dir.
func OfManifest(m outcome.Manifest, dir string) *Document {
	d := &Document{Headline: "BUILT " + filepath.Join(dir, outcome.ManifestName), Data: m}
	for _, of := range side.Both {
		built := m.Of(of)
		d.Facts = append(d.Facts, Fact{string(of), built.Engine.String()}, Fact{"  SHA-256", built.SHA256},
			Fact{"  layouts", fmt.Sprint(1 + len(built.Layouts))})
		if built.Engine.Dirty || built.Source != "" && built.Engine.Revision == "" {
			d.note("The %s is not a clean git checkout, so `qualify` will refuse it. Commit it, or build DIR@REF.", of)
		}
	}
	return d
}
