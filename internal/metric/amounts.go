package metric

import (
	"math"
	"strconv"
)

// Digits shows a number to about three significant digits.
func Digits(x float64) string {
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

// Amount formats a value of the metric in a suitable unit, in at most eight characters.
func (m Metric) Amount(x float64) string {
	step, units := 1024.0, []string{" B", " KiB", " MiB", " GiB"}
	switch {
	case m.IsTime():
		step, units = 1000, []string{" ns", " µs", " ms", " s"}
	case m.Spec().Unit == Count && x < 1e5:
		return Digits(x)
	case m.Spec().Unit == Count:
		step, units = 1000, []string{"", "k", "M", "G"}
	}
	for len(units) > 1 && math.Abs(x) >= step-0.5 {
		x, units = x/step, units[1:]
	}
	return Digits(x) + units[0]
}
