// Package stats holds the statistics behind verdicts. It never reorders its input.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A Distribution summarises a set of values. It is all zero for an empty set.
type Distribution struct {
	Min    float64 `json:"min"`
	Median float64 `json:"median"`
	Mean   float64 `json:"mean"`
	// P95 is by nearest rank, so always one of the values.
	P95 float64 `json:"p95"`
	Max float64 `json:"max"`
	// CV is the sample standard deviation over the mean. It is 0 for a single value or a mean of 0.
	CV float64 `json:"cv"`
}

// Describe summarises totals, each divided by units.
func Describe(totals []float64, units int) Distribution {
	if len(totals) == 0 {
		return Distribution{}
	}
	sorted, n := Sorted(totals), float64(units)
	mean, deviation := stat.MeanStdDev(sorted, nil)
	d := Distribution{
		Min: sorted[0] / n, Median: middle(sorted) / n, Mean: mean / n,
		P95: stat.Quantile(0.95, stat.Empirical, sorted, nil) / n, Max: sorted[len(sorted)-1] / n,
	}
	if len(sorted) > 1 && mean != 0 {
		d.CV = deviation / math.Abs(mean)
	}
	return d
}

// Sorted returns the values in rising order.
func Sorted(values []float64) []float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return sorted
}

// Median is the middle value, the mean of the middle two, or 0 for no values.
func Median(values []float64) float64 { return middle(Sorted(values)) }

func middle(sorted []float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Ratio divides two non-negative amounts: 0 over 0 is 1, anything more over 0 is +Inf.
func Ratio(candidate, reference float64) float64 {
	if candidate == reference {
		return 1
	}
	return candidate / reference
}

// RMSError is the root mean square distance of ratios from 1.
func RMSError(ratios []float64) float64 {
	squares := 0.0
	for _, r := range ratios {
		squares += (r - 1) * (r - 1)
	}
	return math.Sqrt(squares / float64(max(len(ratios), 1)))
}
