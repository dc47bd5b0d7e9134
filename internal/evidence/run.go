package evidence

import (
	"errors"
	"fmt"
	"time"

	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Record is one line of evidence.
type Record interface {
	kind() string
	// addTo checks that the record may come next, and keeps it. A live run and a
	// file pass through the same checks.
	addTo(*Run) error
}

func (Policy) kind() string     { return "policy" }
func (Layout) kind() string     { return "layout" }
func (Sample) kind() string     { return "sample" }
func (LeakSample) kind() string { return "leak_sample" }
func (Failure) kind() string    { return "failure" }
func (Cause) kind() string      { return "cause" }
func (Summary) kind() string    { return "summary" }
func (Completion) kind() string { return "completion" }

// A Run is the records of one run, so far. The zero Run is ready for its policy.
type Run struct {
	Policy Policy
	// Series has the samples of each of the policy's workloads, in its order.
	Series  []*Series
	Layouts side.Pair[[]Layout]
	// Failures also has the workloads that failed before the policy was fixed, and so are not in it.
	Failures   []Failure
	Causes     []Cause
	Summaries  []Summary
	Completion *Completion

	// Line is the line number of the latest record, counted from 1.
	Line int
	// SummaryLines has the line of each summary.
	SummaryLines []int

	byName map[string]*Series
	// open is the first sample of a pair whose second is yet to come.
	open *Sample
	// openSeries is the series that open belongs to.
	openSeries *Series
}

// A Series is the samples of one workload.
type Series struct {
	workload.Workload
	Samples side.Pair[[]Sample]
	// Late has the long samples of a workload that has both short and long ones. It is nil otherwise.
	Late *Series
	// PairLines has the line on which each pair ends.
	PairLines []int
	// Screening and Confirming are the first and the second set of leak samples.
	Screening, Confirming side.Pair[[]LeakSample]
	// Cache is nil for a side that has no CacheSample.
	Cache side.Pair[*CacheSample]
	// Failed is set once the workload has a Failure. Its samples are then not judged.
	Failed bool
}

// Taken is the number of whole pairs.
func (s *Series) Taken() int { return min(len(s.Samples.Candidate), len(s.Samples.Reference)) }

// UnitTime is the slower side's time per unit, in short or long samples, whichever is more. It is at least 1 ns.
func (s *Series) UnitTime() time.Duration {
	medians := side.Map(s.Samples, func(samples []Sample) float64 {
		var times []float64
		for _, sample := range samples {
			times = append(times, float64(sample.NetWallNS())/float64(sample.Units))
		}
		return stats.Median(times)
	})
	unit := max(time.Duration(max(medians.Candidate, medians.Reference))+1, s.GrossUnit)
	if s.Late != nil {
		return max(unit, s.Late.UnitTime())
	}
	return unit
}

// LeastPairs is how many pairs a workload needs before any of its cells is decided.
func (r Rule) LeastPairs(w workload.Workload) int {
	if w.IsLong() {
		return max(1, w.Pairs)
	}
	return max(r.Pairs, w.Pairs)
}

// Named is the series of a workload, or nil.
func (r *Run) Named(name string) *Series { return r.byName[name] }

// Ended reports whether the run got to its end: it has a completion, or failures and every summary.
func (r *Run) Ended() bool {
	return r.Completion != nil || len(r.Failures) > 0 && len(r.Summaries) == len(r.Series)
}

// Add checks the next record against those before it and keeps it.
func (r *Run) Add(record Record) error {
	kind := record.kind()
	switch {
	case r.Completion != nil:
		return errors.New("a record follows the completion")
	case (kind == Policy{}.kind()) != (r.byName == nil):
		return errors.New("the policy must be the first record, and come once")
	case r.open != nil && kind != Sample{}.kind() && kind != LongSample{}.kind():
		return fmt.Errorf("the pair of %s lacks its %s sample", r.open.Workload, r.open.Side.Other())
	case len(r.Summaries) > 0 && kind != Summary{}.kind() && kind != Completion{}.kind():
		return fmt.Errorf("a %s follows the summaries", kind)
	}
	return record.addTo(r)
}

func (r *Run) seriesOf(name string, of side.Side) (*Series, error) {
	series := r.byName[name]
	if series == nil {
		return nil, fmt.Errorf("the policy has no workload %q", name)
	}
	if of != side.Candidate && (of != side.Reference || r.Policy.Workers.Reference == nil) {
		return nil, fmt.Errorf("the policy has no side %q", of)
	}
	return series, nil
}

// SampleCounts is the number of judged samples of every side of every workload.
func (r *Run) SampleCounts() map[string]side.Pair[int] {
	counts := make(map[string]side.Pair[int], len(r.Series))
	for _, s := range r.Series {
		counts[s.Name] = side.Map(s.Samples, func(samples []Sample) int { return len(samples) })
	}
	return counts
}

// Measuring returns the series that measures m. For a shared process, peak memory comes from the long samples.
func (s *Series) Measuring(m metric.Metric) *Series {
	if s.Shared && m.Spec().PerProcess {
		return s.Late
	}
	return s
}

// ReachedUnits is the fewest units in any sample of the sides, since long samples can stop early. It needs a sample.
func (s *Series) ReachedUnits(sides ...side.Side) int {
	units := workload.LongStretch * s.Units
	for _, of := range sides {
		for _, sample := range s.Samples.Of(of) {
			units = min(units, sample.Units)
		}
	}
	return units
}
