package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
)

// digits shows a number to about three significant digits.
func digits(x float64) string {
	switch size := math.Abs(x); {
	case size >= 99.95 || x == math.Trunc(x):
		return strconv.FormatFloat(x, 'f', 0, 64)
	case size >= 9.995:
		return strconv.FormatFloat(x, 'f', 1, 64)
	case size >= 0.1:
		return strconv.FormatFloat(x, 'f', 2, 64)
	}
	return strconv.FormatFloat(x, 'f', 3, 64)
}

// Amount formats a metric's value in a suitable unit, in at most eight characters.
func Amount(m metric.Metric, x float64) string {
	step, units := 1024.0, []string{" B", " KiB", " MiB", " GiB"}
	switch {
	case m.IsTime():
		step, units = 1000, []string{" ns", " µs", " ms", " s"}
	case m.Spec().Unit == metric.Count && x < 1e5:
		return digits(x)
	case m.Spec().Unit == metric.Count:
		step, units = 1000, []string{"", "k", "M", "G"}
	}
	for len(units) > 1 && math.Abs(x) >= step-0.5 {
		x, units = x/step, units[1:]
	}
	return digits(x) + units[0]
}

// Measured formats an amount, or returns "" for one that was not measured.
func Measured(m metric.Metric, x *float64) string {
	if x == nil {
		return ""
	}
	return Amount(m, *x)
}

// Times formats a ratio with the given decimals, or fewer from 10 up. Nil is infinity.
func Times(ratio *float64, decimals int) string {
	switch {
	case ratio == nil:
		return "∞"
	case *ratio >= 9.995:
		return digits(*ratio)
	}
	return strconv.FormatFloat(*ratio, 'f', decimals, 64)
}

// RatioOf formats a cell's ratio with the given decimals.
func RatioOf(c evidence.Cell, decimals int) string {
	if c.FromZero {
		return "new!"
	} else if c.Mark == evidence.OutOfTime {
		return ">" + Times(c.Ratio, decimals)
	}
	return Times(c.Ratio, decimals)
}

// IntervalOf shows the bounds of a cell's ratio, if it has any.
func IntervalOf(c evidence.Cell) string {
	if c.Low == nil && c.High == nil {
		return ""
	}
	return Times(c.Low, 2) + "–" + Times(c.High, 2)
}

// CeilingOf shows a cell's ceiling, and whether it is locked.
func CeilingOf(c evidence.Cell) string {
	text := strings.TrimSuffix(Times(&c.Ceiling, 3), "0")
	if c.Ceiling >= 9.995 {
		text = digits(c.Ceiling)
	}
	if c.Locked {
		text += " locked"
	}
	return text
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func change(share float64) string { return fmt.Sprintf("%+.1f%%", 100*share) }

// Counted gives "1 pair" or "2 pairs".
func Counted(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
