package report

import (
	"fmt"
	"strconv"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/workload"
)

func (d *Document) layOutFigures(r *gate.Result, pinned *outcome.Pinning) {
	amounts := metric.Where(func(s metric.Spec) bool { return s.Field != "" && s.Name != metric.Wall })
	times := Table{Title: "Time per unit", Columns: byWorkload("min", "median", "mean", "p95", "batches", "units")}
	memory := Table{Title: "Memory per unit", Columns: byWorkload(namesOf(amounts)...),
		Caption: "Peak resident memory is of a whole process."}
	whole := Table{Title: "The engine as a whole", Columns: []Column{{"figure", 24}, {Name: "value"}, {"what it is", 62}}}
	times.Columns[0].Width, memory.Columns[0].Width = 40, 40
	workloads := map[string]workload.Workload{}
	for _, w := range r.Policy.Workloads {
		workloads[w.Name] = w
	}
	show := func(x float64) string { return metric.Wall.Amount(x) }
	for _, f := range r.Figures {
		wall, timed := f.Of[metric.Wall]
		switch w := workloads[f.Workload]; w.Kind {
		case workload.ColdStart:
			whole.Add(w.Name, show(wall.P95), lifecycleFigures[w.Base]+" (P95)")
		case workload.Lifecycle:
			whole.Add(w.Name, show(wall.Median), lifecycleFigures[w.Base]+" (median)")
		default:
			if timed {
				times.Add(w.Name, show(wall.Min), show(wall.Median), show(wall.Mean), show(wall.P95),
					strconv.Itoa(f.Batches), strconv.Itoa(f.Units))
			}
			memory.Add(append([]string{w.Name}, meansOf(f, amounts)...)...)
		}
	}
	if r.Policy.ProgramSize > 0 {
		whole.Add(evidence.MinimalProgram, metric.Size.Amount(float64(r.Policy.ProgramSize)),
			"Size of a static program that links the engine, no symbols")
	}
	d.Details, d.Findings = nonEmpty(times, memory, whole), nonEmpty(overBudget(r))

	failed, warned := r.Count(evidence.Regression), len(r.Where(func(c evidence.Cell) bool {
		return c.Mark != "" && c.Status == evidence.Pass
	}))
	switch {
	case pinned != nil:
		d.Findings = nonEmpty(pinTable(pinned))
		d.Headline = fmt.Sprintf("PINNED %s: %s added, %d changed", pinned.Path, Counted(pinned.Added, "metric"),
			len(pinned.Changes))
	case len(r.Cells) == 0:
		d.Headline = fmt.Sprintf("MEASURED %s; there was no --budget, so nothing was gated",
			Counted(len(memory.Rows), "workload"))
	case failed > 0:
		d.Headline = fmt.Sprintf("OVER BUDGET in %d of %s, %s", failed, Counted(len(r.Cells), "metric"),
			Counted(warned, "warning"))
	default:
		d.Headline = fmt.Sprintf("PASS: %s within budget, %s", Counted(len(r.Cells)-warned, "metric"), Counted(warned, "warning"))
	}
	if len(r.Marked(evidence.Unmeasured)) > 0 {
		d.note("A budgeted metric fails when it is not measured. Use the --suite, " +
			"--script and --profile that the budget was pinned with, or remove the metric.")
	}
}

var lifecycleFigures = map[string]string{
	"cold_start":    "From process start to the first Lua result",
	"module_set":    "Load and run a set of 32 modules",
	"module_reload": "From replacing one module to its first new result",
}

// meansOf shows a figure's mean of each metric, or nothing for one that it lacks.
func meansOf(f *evidence.Figure, metrics []metric.Metric) []string {
	texts := make([]string, len(metrics))
	for i, m := range metrics {
		if d, ok := f.Of[m]; ok {
			texts[i] = m.Amount(d.Mean)
		}
	}
	return texts
}

func overBudget(r *gate.Result) Table {
	t := Table{Title: "Over budget",
		Columns: append([]Column{{"metric", 42}}, figures("measured", "budget", "baseline", "change", "severity")...)}
	for _, c := range r.Where(func(c evidence.Cell) bool { return c.Mark != "" }) {
		measured, moved, severity := Measured(c.Metric, c.Candidate), "new!", Entry{"fail", evidence.Regression}
		if c.Mark == evidence.Unmeasured {
			measured, moved = "not measured", ""
		} else if c.Ratio != nil {
			moved = change(*c.Ratio - 1)
		}
		if c.Status == evidence.Pass {
			severity = Entry{"warn", evidence.Inconclusive}
		}
		t.Add(c.Name(), measured, c.Metric.Amount(*c.Limit), Measured(c.Metric, c.Reference), moved)
		t.Rows[len(t.Rows)-1] = append(t.Rows[len(t.Rows)-1], severity)
	}
	return t
}

func pinTable(pinned *outcome.Pinning) Table {
	t := Table{Title: "Changed in the budget", Columns: append([]Column{{"metric", 42}}, figures("baseline", "budget")...)}
	for _, c := range pinned.Changes {
		m := c.Before.Metric
		moved := func(before, after float64) string { return m.Amount(before) + " → " + m.Amount(after) }
		limit := moved(c.Before.Budget, c.After.Budget)
		if c.HandSet {
			limit = m.Amount(c.After.Budget) + ", set by hand"
		}
		t.Add(m.Of(c.Before.Workload), moved(c.Before.Baseline, c.After.Baseline), limit)
	}
	return t
}
