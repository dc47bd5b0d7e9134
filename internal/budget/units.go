package budget

import (
	"math"
	"strconv"

	"github.com/embedbench/embedbench/internal/metric"
)

// A unit is a unit of measurement. Its size is in nanoseconds, bytes or allocations.
type unit struct {
	name string
	size float64
	// written is set if Pin may choose this unit. The others are only read.
	written bool
}

func unitsOf(m metric.Metric) []unit {
	switch {
	case m.IsTime():
		return []unit{{"ns", 1, true}, {"us", 1e3, true}, {"µs", 1e3, false}, {"ms", 1e6, true}, {"s", 1e9, true}}
	case m.Spec().Unit == metric.Count:
		return []unit{{"allocs", 1, true}}
	}
	return []unit{{"B", 1, true}, {"KB", 1e3, false}, {"KiB", 1 << 10, true}, {"MB", 1e6, false}, {"MiB", 1 << 20, true}}
}

// unitFor is the largest unit in which an amount is at least 1.
func unitFor(m metric.Metric, amount float64) unit {
	units := unitsOf(m)
	best := units[0]
	for _, u := range units {
		if u.written && amount >= u.size {
			best = u
		}
	}
	return best
}

// rounded keeps four significant digits.
func rounded(x float64) float64 {
	r, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
	return r
}

// withHeadroom is the budget that pinning gives to a baseline. A budget that is
// anything else was set by hand.
func withHeadroom(m metric.Metric, baseline float64) float64 {
	if m.IsTime() {
		return rounded(baseline * 1.25)
	}
	return rounded(baseline * 1.10)
}

func isAmount(x float64) bool { return x >= 0 && x <= 1e15 && !math.IsNaN(x) }
