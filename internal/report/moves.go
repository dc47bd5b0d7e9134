package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
)

// This file has what reports lead with: what got better, what got worse, and the gains that were claimed.

// ChangeOf is a cell's ratio in per cent.
func ChangeOf(c evidence.Cell) string {
	switch {
	case c.Ratio == nil && c.Metric.IsLeak():
		return ""
	case c.Ratio == nil:
		return "new!"
	case c.Mark == evidence.OutOfTime:
		return "over " + change(*c.Ratio-1)
	}
	return change(*c.Ratio - 1)
}

// SpanOf is a cell's interval in per cent.
func SpanOf(c evidence.Cell) string {
	if c.Low == nil {
		return ""
	} else if c.High == nil {
		return change(*c.Low-1) + " or more"
	}
	return change(*c.Low-1) + " to " + change(*c.High-1)
}

func describeMove(c evidence.Cell) string {
	if c.Low == nil || c.High == nil || math.Abs(*c.High-*c.Low) < 0.0005 {
		return c.Name() + " " + ChangeOf(c)
	}
	return fmt.Sprintf("%s %s (%s)", c.Name(), ChangeOf(c), SpanOf(c))
}

func moveTable(title string, cells []evidence.Cell, tone evidence.Status) Table {
	t := Table{Title: title, Columns: append([]Column{workloadColumn, {"metric", 17}}, figures("change", "interval")...)}
	for _, c := range cells[:min(len(cells), mostListed)] {
		t.Add(c.Workload, string(c.Metric), ChangeOf(c), SpanOf(c))
		if t.Rows[len(t.Rows)-1][2].Tone = tone; c.Status == evidence.Regression {
			t.Rows[len(t.Rows)-1][2].Tone = c.Status
		}
	}
	if more := len(cells) - mostListed; more > 0 {
		t.Caption = fmt.Sprintf("And %d more, which --format json lists.", more)
	}
	return t
}

func claimTable(r *gate.Result) Table {
	t := Table{Title: "Expected gains", Columns: append(append([]Column{{"cell", 34}}, figures("expected", "change", "interval")...),
		Column{"outcome", 20})}
	for _, claim := range r.Claims() {
		measured, span, outcome := "", "", Entry{"not shown: not run", evidence.Inconclusive}
		if c := r.Cell(claim.Workload, claim.Metric); c != nil {
			measured, span, outcome.Text = ChangeOf(*c), SpanOf(*c), "not shown: undecided"
			if gate.NothingToFix(*c) {
				span = "no leak to fix"
			}
		}
		if claim.Shown {
			outcome = Entry{"shown", evidence.Pass}
		} else if claim.Refuted {
			outcome.Text = "not shown: refuted"
		}
		t.Add(claim.Metric.Of(claim.Workload), change(claim.Expected-1), measured, span)
		t.Rows[len(t.Rows)-1] = append(t.Rows[len(t.Rows)-1], outcome)
	}
	return t
}

func (d *Document) layOutMoves(r *gate.Result) {
	better, worse := r.Moved()
	d.Lead = nonEmpty(claimTable(r), moveTable("Better", better, evidence.Pass), moveTable("Worse", worse, ""))
	for i, cells := range [][]evidence.Cell{better, worse} {
		word := [...]string{"better", "worse"}[i]
		if len(cells) > 0 {
			d.Headline += fmt.Sprintf("; %s: %s", word, describeMove(cells[0]))
		}
		if len(cells) > 1 {
			d.Headline += fmt.Sprintf(" and %d more", len(cells)-1)
		}
	}
	for _, claim := range r.NotShown() {
		if !claim.Refuted && !claim.Metric.IsLeak() && r.Cell(claim.Workload, claim.Metric) != nil {
			d.note("To settle an expected gain, raise --max-time. One that is claimed at its very size never settles: claim a little less.")
			break
		}
	}
	if cells := r.Imprecise(); len(cells) > 0 {
		d.Headline += "; precision not reached in " + Counted(len(cells), "cell")
		d.note("These intervals are wider than ±%g%%: %s. Raise --max-time, or narrow the run with --filter and --metrics.",
			100*r.Policy.Rule.Precision, joinSome(mapCells(cells, evidence.Cell.Name), len(cells)))
	}
}

// DescribeMoves lists cells with their changes.
func DescribeMoves(cells []evidence.Cell) string {
	return strings.Join(mapCells(cells, describeMove), ", ")
}
