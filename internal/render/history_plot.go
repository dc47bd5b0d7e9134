package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/plot"
	"github.com/embedbench/embedbench/internal/report"
)

// A curvePlot plots one cell over a history's commits. Coordinates are percentages, from the top left corner.
type curvePlot struct {
	Name string
	// One and Ceiling are the y positions of the lines at ratio 1 and at the ceiling. Ceiling is 0 if there is none.
	One, Ceiling float64
	Ticks        []tick
	// Line is the SVG point list that joins the points.
	Line   string
	Points []curvePoint
	// Width is the horizontal space for one commit.
	Width float64
}

// A curvePoint is one commit. One without a ratio has no Symbol.
type curvePoint struct {
	Left, X, Y, Low, High float64
	Symbol                string
	Status                evidence.Status
	// Kind is set if the commit is part of a step or a drift.
	Kind                              outcome.MovementKind
	Commit, Subject, Change, Interval string
}

func curvePlotsOf(h *outcome.History) (plots []curvePlot) {
	if h == nil {
		return nil
	}
	for _, curve := range h.Curves {
		cells := plot.CellsAlong(h, curve)
		scale := plot.AxisAlong(cells)
		height := func(ratio float64) float64 { return 100 - scale.Place(ratio) }
		p := curvePlot{Name: curve.Metric.Of(curve.Workload), One: height(1), Width: 100 / float64(len(cells))}
		for _, t := range ticksOf(scale) {
			p.Ticks = append(p.Ticks, tick{100 - t.At, t.Label})
		}
		var line strings.Builder
		fmt.Fprintf(&line, "0,%.1f", p.One)
		for i, commit := range h.Commits {
			point := curvePoint{
				Left: p.Width * float64(i), X: p.Width * (float64(i) + 0.5),
				Commit: commit.Commit[:12], Subject: commit.Subject, Change: "not measured",
			}
			for _, m := range curve.Changes {
				if slices.Contains(m.Commits, commit.Commit) && point.Kind != outcome.SingleStep {
					point.Kind = m.Kind
				}
			}
			if c := cells[i]; c != nil && commit.Skipped != "" {
				point.Change = "unchanged"
				fmt.Fprintf(&line, " %.2f,%.1f", point.X, height(c.RatioOrInf()))
			} else if c != nil {
				point.Y, point.Low, point.High = height(c.RatioOrInf()), height(orInfinite(c.Low)), height(orInfinite(c.High))
				point.Symbol, point.Status, point.Change, point.Interval = symbols[c.Status], c.Status, report.ChangeOf(*c), report.SpanOf(*c)
				if fmt.Fprintf(&line, " %.2f,%.1f", point.X, point.Y); c.Ceiling > 0 {
					p.Ceiling = height(c.Ceiling)
				}
			}
			p.Points = append(p.Points, point)
		}
		p.Line = line.String()
		plots = append(plots, p)
	}
	return plots
}
