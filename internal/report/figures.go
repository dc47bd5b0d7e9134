package report

import (
	"fmt"
	"strconv"

	"github.com/embedbench/embedbench/internal/budget"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
)

func (d *Document) layOutFigures(r *gate.Result, pinned *budget.Pinning) {
	times := Table{Title: "Time per unit", Columns: byWorkload("min", "median", "mean", "p95", "batches", "units")}
	memory := Table{Title: "Memory per unit", Columns: byWorkload("bytes", "allocs", "retained")}
	whole := Table{Title: "The engine as a whole", Columns: []Column{{"figure", 24}, {Name: "value"}, {"what it is", 62}}}
	times.Columns[0].Width, memory.Columns[0].Width = 40, 40
	workloads := map[string]catalog.Workload{}
	for _, w := range r.Policy.Workloads {
		workloads[w.Name] = w.Workload
	}
	for _, f := range r.Figures {
		wall := func(x float64) string { return amount(catalog.Wall, x) }
		switch w := workloads[f.Workload]; {
		case w.Base == catalog.ColdStart:
			whole.add(w.Name, wall(f.Wall.P95), w.Entry().Unit+" (P95)")
		case w.IsLifecycle():
			whole.add(w.Name, wall(f.Wall.Median), w.Entry().Unit+" (median)")
		default:
			retained := ""
			if f.Retained != nil {
				retained = amount(catalog.Retained, f.Retained.Mean)
			}
			times.add(w.Name, wall(f.Wall.Min), wall(f.Wall.Median), wall(f.Wall.Mean), wall(f.Wall.P95), strconv.Itoa(f.Batches), strconv.Itoa(f.Units))
			memory.add(w.Name, amount(catalog.Bytes, f.Bytes.Mean), amount(catalog.Allocs, f.Allocs.Mean), retained)
		}
	}
	if r.Policy.ProgramSize > 0 {
		whole.add(catalog.MinimalProgram, amount(catalog.Size, float64(r.Policy.ProgramSize)), "Size of a static program that links the engine, no symbols")
	}
	d.Details, d.Findings = filled(times, memory, whole), filled(overBudget(r))

	failed, warned := r.Count(evidence.Regression), len(r.Where(func(c evidence.Cell) bool { return c.Mark != "" && c.Status == evidence.Pass }))
	switch {
	case pinned != nil:
		d.Findings = filled(pinTable(pinned))
		d.Headline = fmt.Sprintf("PINNED %s: %s added, %d changed", pinned.Path, counted(pinned.Added, "metric"), len(pinned.Changes))
	case len(r.Cells) == 0:
		d.Headline = fmt.Sprintf("MEASURED %s; there was no --budget, so nothing was gated", counted(len(times.Rows), "workload"))
	case failed > 0:
		d.Headline = fmt.Sprintf("OVER BUDGET in %d of %s, %s", failed, counted(len(r.Cells), "metric"), counted(warned, "warning"))
	default:
		d.Headline = fmt.Sprintf("PASS: %s within budget, %s", counted(len(r.Cells)-warned, "metric"), counted(warned, "warning"))
	}
	if len(r.Marked(evidence.Unmeasured)) > 0 {
		d.note("A budgeted metric fails when it is not measured. Use the --suite, --script and --profile that the budget was pinned with, or remove the metric.")
	}
}

func overBudget(r *gate.Result) Table {
	t := Table{Title: "Over budget", Columns: append([]Column{{"metric", 42}}, figures("measured", "budget", "baseline", "change", "severity")...)}
	for _, c := range r.Where(func(c evidence.Cell) bool { return c.Mark != "" }) {
		measured, moved, severity := amount(c.Metric, c.Candidate), "new!", Entry{"fail", evidence.Regression}
		if c.Mark == evidence.Unmeasured {
			measured, moved = "not measured", ""
		} else if c.Ratio != nil {
			moved = change(*c.Ratio - 1)
		}
		if c.Status == evidence.Pass {
			severity = Entry{"warn", evidence.Inconclusive}
		}
		t.add(nameOf(c), measured, amount(c.Metric, *c.Limit), amount(c.Metric, c.Reference), moved)
		t.Rows[len(t.Rows)-1] = append(t.Rows[len(t.Rows)-1], severity)
	}
	return t
}

func pinTable(pinned *budget.Pinning) Table {
	t := Table{Title: "Changed in the budget", Columns: append([]Column{{"metric", 42}}, figures("baseline", "budget")...)}
	for _, c := range pinned.Changes {
		m := c.Before.Metric
		moved := func(before, after float64) string { return amount(m, before) + " → " + amount(m, after) }
		limit := moved(c.Before.Budget, c.After.Budget)
		if c.HandSet {
			limit = amount(m, c.After.Budget) + ", set by hand"
		}
		t.add(fmt.Sprintf("%s:%s", c.Before.Workload, m), moved(c.Before.Baseline, c.After.Baseline), limit)
	}
	return t
}
