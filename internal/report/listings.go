package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/side"
)

// OfWorkloads lays out what `list` shows.
func OfWorkloads(workloads []catalog.Workload) *Document {
	t := Table{Title: "Workloads", Columns: []Column{workloadColumn, {"suite", 6}, {"one unit", 57}}}
	locks := Table{Title: "Locked cells", Columns: []Column{workloadColumn, {"metrics", 60}}, Caption: "Their ceilings are never above 1.10."}
	var entries []catalog.Entry
	for _, w := range workloads {
		e := w.Entry()
		if w.IsScript() {
			e = catalog.Entry{Suite: "script", Unit: w.Script, GCMode: w.GCMode}
		}
		e.Name = w.Name
		entries = append(entries, e)
		t.add(e.Name, e.Suite, e.Unit)
		if len(e.Locked) > 0 {
			locks.add(e.Name, strings.Trim(fmt.Sprint(e.Locked), "[]"))
		}
	}
	return &Document{Headline: counted(len(entries), "workload"), Findings: filled(t, locks), data: entries}
}

// OfManifest lays out what `build` wrote into dir.
func OfManifest(m build.Manifest, dir string) *Document {
	d := &Document{Headline: "BUILT " + filepath.Join(dir, build.ManifestName), data: m}
	for _, of := range side.Both {
		built := m.Of(of)
		d.Facts = append(d.Facts, Fact{string(of), built.Engine.String()}, Fact{"  SHA-256", built.SHA256})
		if built.Engine.Dirty || built.Source != "" && built.Engine.Revision == "" {
			d.note("The %s is not a clean git checkout, so `qualify` will refuse it. Commit it, or build DIR@REF.", of)
		}
	}
	return d
}
