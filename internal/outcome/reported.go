package outcome

import (
	"maps"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
)

// A ReportedMetric is what a Go benchmark gave to ReportMetric under one unit. It is shown
// and never gated, as nothing says whether more of it is better or worse.
type ReportedMetric struct {
	Workload string `json:"workload"`
	Unit     string `json:"unit"`
	// Pair has each side's median, or nil for a side that did not report it.
	side.Pair[*float64]
}

// Reported lists the benchmarks' own metrics, by workload and then by unit.
func Reported(list []*evidence.Series) (all []ReportedMetric) {
	for _, series := range list {
		values := map[string]side.Pair[[]float64]{}
		for _, sample := range slices.Concat(series.Samples.Candidate, series.Samples.Reference) {
			for unit, x := range sample.Reported {
				both := values[unit]
				*both.At(sample.Side) = append(both.Of(sample.Side), x)
				values[unit] = both
			}
		}
		for _, unit := range slices.Sorted(maps.Keys(values)) {
			all = append(all, ReportedMetric{series.Name, unit, side.Map(values[unit], medianOrNil)})
		}
	}
	return all
}

func medianOrNil(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	return new(stats.Median(values))
}
