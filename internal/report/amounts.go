package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
)

// Measured formats an amount, or returns "" for one that was not measured.
func Measured(m metric.Metric, x *float64) string {
	if x == nil {
		return ""
	}
	return m.Amount(*x)
}

// Times formats a ratio with the given decimals, or fewer from 10 up. Nil is infinity.
func Times(ratio *float64, decimals int) string {
	switch {
	case ratio == nil:
		return "∞"
	case *ratio >= 9.995:
		return metric.Digits(*ratio)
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
		text = metric.Digits(c.Ceiling)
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
