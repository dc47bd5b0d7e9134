package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
)

// An axis places ratios on a logarithmic scale from 0 to 100. Those beyond it sit at its ends.
type axis struct{ low, high float64 }

// axisFor spans the ratios, 1 and the usual ceiling, but no more than widest either way.
func axisFor(ratios []float64, widest float64) axis {
	a := axis{1 / 1.05, gate.DefaultCeiling}
	for _, r := range ratios {
		a.low, a.high = max(min(a.low, r), 1/widest), min(max(a.high, r), widest)
	}
	margin := math.Pow(a.high/a.low, 0.08)
	return axis{a.low / margin, a.high * margin}
}

func (a axis) place(ratio float64) float64 {
	return math.Round(10*min(max(100*math.Log(ratio/a.low)/math.Log(a.high/a.low), 1), 99)) / 10
}

func orInfinite(x *float64) float64 {
	if x == nil {
		return math.Inf(1)
	}
	return *x
}

type plot struct {
	One   float64
	Ticks []tick
	Rows  []plotRow
}

type tick struct {
	At    float64
	Label string
}

// A plotRow is one cell: its place on the shared axis, and its pairs over time on an axis of its own.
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

func plotOf(r *gate.Result) *plot {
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
	shared := axisFor(ratios, 2)
	p := &plot{One: shared.place(1), Ticks: ticksOf(shared)}
	for _, c := range cells {
		var pairs []float64
		if c.Mark != evidence.OutOfTime {
			pairs = r.PairRatios(series[c.Workload], c)
		}
		p.Rows = append(p.Rows, rowOf(c, shared, pairs))
	}
	return p
}

func ticksOf(a axis) (ticks []tick) {
	for _, ratio := range []float64{1, 1.1, 0.5, 2, 1.5, 0.75, 0.9, 1.25, 0.95, 1.05, 3, 5, 10, 30, 0.2, 0.1} {
		at := a.place(ratio)
		crowded := slices.ContainsFunc(ticks, func(t tick) bool { return math.Abs(t.At-at) < 14 })
		if at > 3 && at < 97 && !crowded {
			ticks = append(ticks, tick{at, fmt.Sprintf("%.2f", ratio)})
		}
	}
	return ticks
}

func rowOf(c evidence.Cell, shared axis, pairs []float64) plotRow {
	row := plotRow{Name: nameOf(c), Ratio: ratioOf(c, 3), Symbol: symbols[c.Status], Status: c.Status,
		At: shared.place(c.RatioOrInf())}
	row.Low, row.High = row.At, row.At
	row.Summary = fmt.Sprintf("%s: %s against %s over %s", c.Status, amount(c.Metric, c.Candidate),
		amount(c.Metric, c.Reference), counted(c.Pairs, "pair"))
	if interval := intervalOf(c); interval != "" {
		row.Low, row.High = shared.place(orInfinite(c.Low)), shared.place(orInfinite(c.High))
		row.Summary += ", interval " + interval
	}
	own := axisFor(pairs, 100)
	row.PairsOne, row.Top, row.Bottom = 100-own.place(1), times(&own.high, 2), times(&own.low, 2)
	if c.Ceiling > 0 {
		row.Ceiling, row.PairsCeiling = shared.place(c.Ceiling), 100-own.place(c.Ceiling)
		row.Summary += ", ceiling " + ceilingOf(c)
	}
	var points strings.Builder
	for i, ratio := range pairs {
		fmt.Fprintf(&points, "%.1f,%.1f ", 100*(float64(i)+0.5)/float64(len(pairs)), 100-own.place(ratio))
	}
	row.Pairs = points.String()
	return row
}
