// Package plot has the geometry that the plots of all formats share.
package plot

import (
	"math"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/outcome"
)

// An Axis places ratios on a logarithmic scale from 0 to 100. Those beyond it sit at its ends.
type Axis struct{ Low, High float64 }

// AxisFor returns an axis that covers the ratios, 1 and the default ceiling. Ratios count only from 1/widest to widest.
func AxisFor(ratios []float64, widest float64) Axis {
	a := Axis{1 / 1.05, gate.DefaultCeiling}
	for _, r := range ratios {
		a.Low, a.High = max(min(a.Low, r), 1/widest), min(max(a.High, r), widest)
	}
	margin := math.Pow(a.High/a.Low, 0.08)
	return Axis{a.Low / margin, a.High * margin}
}

// Place is the position of a ratio on the axis.
func (a Axis) Place(ratio float64) float64 {
	return math.Round(10*min(max(100*math.Log(ratio/a.Low)/math.Log(a.High/a.Low), 1), 99)) / 10
}

// CellsAlong returns a curve's cell at each commit. A commit that changes nothing repeats
// the previous cell, and one that could not be measured has nil.
func CellsAlong(h *outcome.History, curve outcome.Curve) (cells []*evidence.Cell) {
	latest := &evidence.Cell{Ratio: new(1.0)}
	for _, commit := range h.Commits {
		at := slices.IndexFunc(commit.Cells, func(c evidence.Cell) bool {
			return c.Workload == curve.Workload && c.Metric == curve.Metric && (c.Ratio != nil || c.FromZero)
		})
		if at >= 0 {
			latest = &commit.Cells[at]
		} else if commit.Broken || commit.Skipped == "" {
			latest = nil
		}
		cells = append(cells, latest)
	}
	return cells
}

// SparklineWidth is the most bars in a Sparkline.
const SparklineWidth = 52

// Sparkline draws a bar per commit, or per group of commits if there are many. A dot is an unmeasured commit.
func Sparkline(cells []*evidence.Cell) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	scale, every := AxisAlong(cells), (len(cells)+SparklineWidth-1)/SparklineWidth
	var line []rune
	for group := range slices.Chunk(cells, every) {
		if c := group[len(group)-1]; c == nil {
			line = append(line, '·')
		} else {
			line = append(line, bars[int(math.Floor(scale.Place(c.RatioOrInf())/100*float64(len(bars))))])
		}
	}
	return string(line)
}

// AxisAlong is the axis for the cells of a curve.
func AxisAlong(cells []*evidence.Cell) Axis {
	var ratios []float64
	for _, c := range cells {
		if c != nil {
			ratios = append(ratios, c.RatioOrInf())
		}
	}
	return AxisFor(ratios, 100)
}
