package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/plot"
	"github.com/embedbench/embedbench/internal/report"
)

func orInfinite(x *float64) float64 {
	if x == nil {
		return math.Inf(1)
	}
	return *x
}

type cellsPlot struct {
	One   float64
	Ticks []tick
	Rows  []plotRow
}

type tick struct {
	At    float64
	Label string
}

// A plotRow is one cell: its position on the shared axis, and its pair ratios over time on their own axis.
type plotRow struct {
	Name, Ratio, Symbol, Summary string
	Status                       evidence.Status
	At, Low, High, Ceiling       float64

	Pairs                  string
	PairsOne, PairsCeiling float64
	Top, Bottom            string
}

// Each status has a shape of its own, so the plot reads without colour.
var symbols = map[evidence.Status]string{
	evidence.Pass: "●", evidence.Regression: "▲", evidence.Inconclusive: "◆", evidence.Descriptive: "○",
}

func plotOf(r *gate.Result) *cellsPlot {
	if r == nil || r.OneSided() {
		return nil
	}
	cells := r.Where(func(c evidence.Cell) bool { return !c.Metric.IsLeak() })
	urgency := []evidence.Status{evidence.Regression, evidence.Inconclusive, evidence.Pass, evidence.Descriptive}
	slices.SortStableFunc(cells, func(a, b evidence.Cell) int {
		return cmp.Compare(slices.Index(urgency, a.Status), slices.Index(urgency, b.Status))
	})
	series := map[string]*evidence.Series{}
	for _, s := range r.Series {
		series[s.Name] = s
	}
	var ratios []float64
	for _, c := range cells {
		ratios = append(ratios, c.RatioOrInf())
		if c.Low != nil && c.High != nil && *c.Low > 0 {
			ratios = append(ratios, *c.Low, *c.High)
		}
	}
	shared := plot.AxisFor(ratios, 2)
	p := &cellsPlot{One: shared.Place(1), Ticks: ticksOf(shared)}
	for _, c := range cells {
		var pairs []float64
		if c.Mark != evidence.OutOfTime {
			pairs = r.PairRatios(series[c.Workload], c)
		}
		p.Rows = append(p.Rows, rowOf(c, shared, pairs))
	}
	return p
}

func ticksOf(a plot.Axis) (ticks []tick) {
	for _, ratio := range []float64{1, 1.1, 0.5, 2, 1.5, 0.75, 0.9, 1.25, 0.95, 1.05, 3, 5, 10, 30, 0.2, 0.1} {
		at := a.Place(ratio)
		crowded := slices.ContainsFunc(ticks, func(t tick) bool { return math.Abs(t.At-at) < 14 })
		if at > 3 && at < 97 && !crowded {
			ticks = append(ticks, tick{at, fmt.Sprintf("%.2f", ratio)})
		}
	}
	return ticks
}

func rowOf(c evidence.Cell, shared plot.Axis, pairs []float64) plotRow {
	row := plotRow{Name: c.Name(), Ratio: report.RatioOf(c, 3), Symbol: symbols[c.Status], Status: c.Status,
		At: shared.Place(c.RatioOrInf())}
	row.Low, row.High = row.At, row.At
	candidate := cmp.Or(report.Measured(c.Metric, c.Candidate), "no result")
	row.Summary = fmt.Sprintf("%s: %s against %s over %s", c.Status, candidate,
		report.Measured(c.Metric, c.Reference), report.Counted(c.Pairs, "pair"))
	if interval := report.IntervalOf(c); interval != "" {
		row.Low, row.High = shared.Place(orInfinite(c.Low)), shared.Place(orInfinite(c.High))
		row.Summary += ", interval " + interval
	}
	own := plot.AxisFor(pairs, 100)
	row.PairsOne, row.Top, row.Bottom = 100-own.Place(1), report.Times(&own.High, 2), report.Times(&own.Low, 2)
	if c.Ceiling > 0 {
		row.Ceiling, row.PairsCeiling = shared.Place(c.Ceiling), 100-own.Place(c.Ceiling)
		row.Summary += ", ceiling " + report.CeilingOf(c)
	}
	var points strings.Builder
	for i, ratio := range pairs {
		fmt.Fprintf(&points, "%.1f,%.1f ", 100*(float64(i)+0.5)/float64(len(pairs)), 100-own.Place(ratio))
	}
	row.Pairs = points.String()
	return row
}
