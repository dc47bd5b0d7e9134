package report

import (
	"fmt"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/outcome"
)

// This file has what reports say of which workloads run which of the engine's functions.

// mostListed is the most items that a note or a shortened table lists. The JSON has them all.
const mostListed = 20

var functionColumns = []Column{{"function", 38}, {"where", 22}}

func whereIs(f evidence.Function) string { return fmt.Sprintf("%s:%d", f.File, f.Line) }

// joinSome joins up to mostListed names, and says how many more there are out of a total of all.
func joinSome(names []string, all int) string {
	names = names[:min(len(names), mostListed)]
	text := strings.Join(names, ", ")
	if all > len(names) {
		text += fmt.Sprintf(" and %d more", all-len(names))
	}
	return text
}

func (d *Document) layOutReach(reach *evidence.Reach) {
	if reach == nil {
		return
	}
	unreached := Table{
		Title: "Changed, and run by no selected workload", Columns: functionColumns,
		Caption: "The verdict says nothing of these. To judge one, write a Lua file that calls it and pass " +
			"--suite all --script FILE, or write a Go benchmark and pass --package.",
	}
	for _, f := range reach.Unreached() {
		unreached.Add(f.Name, whereIs(f.Function))
	}
	reached := Table{Title: "Changed, and run", Columns: append(functionColumns[:2:2], Column{"timed in", 36})}
	var untimed []string
	for _, f := range reach.Changed {
		if f.Timed > 0 {
			reached.Add(f.Name, whereIs(f.Function), joinSome(f.Workloads, f.Timed))
		} else if f.Untimed > 0 {
			untimed = append(untimed, f.Name)
		}
	}
	if more := len(reached.Rows) - mostListed; more > 0 {
		reached.Rows, reached.Caption = reached.Rows[:mostListed], fmt.Sprintf("And %d more, which --format json lists.", more)
	}
	d.Details, d.Findings = append(d.Details, nonEmpty(reached)...), append(d.Findings, nonEmpty(unreached)...)
	if len(untimed) > 0 {
		d.note("Changed, and run only in set-up, where little of a cost shows: %s.", joinSome(untimed, len(untimed)))
	}
	switch {
	case reach.Unknown != "":
		d.note("No changed function counts as reached, since the coverage build failed: %s",
			strings.Join(strings.Fields(reach.Unknown), " "))
	case reach.Affected && len(reach.OutsideFunctions) > 0:
		d.note("--affected left nothing out, since these differences lie in no function: %s.",
			joinSome(reach.OutsideFunctions, len(reach.OutsideFunctions)))
	case len(reach.LeftOut) > 0:
		d.note("--affected left out %s, in which no changed function runs: %s.", Counted(len(reach.LeftOut), "workload"),
			joinSome(reach.LeftOut, len(reach.LeftOut)))
	}
}

// OfCoverage lays out what `list --function` shows.
func OfCoverage(functions []outcome.Coverage) *Document {
	t := Table{Title: "Which workloads run each function", Columns: append(functionColumns[:2:2], Column{"workloads", 36})}
	timed := 0
	for _, f := range functions {
		workloads := "none"
		if len(f.Workloads) > 0 {
			workloads, timed = strings.Join(f.Workloads, " "), timed+1
		} else if len(f.SetUp) > 0 {
			workloads = "only the set-up of " + Counted(len(f.SetUp), "workload")
		}
		t.Add(f.Name, whereIs(f.Function), workloads)
	}
	return &Document{
		Headline: fmt.Sprintf("%d of %s run in the units of a selected workload", timed, Counted(len(functions), "function")),
		Findings: []Table{t}, Data: functions,
	}
}
