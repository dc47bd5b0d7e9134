package evidence

import (
	"errors"
	"fmt"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/side"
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
func (Retaken) kind() string    { return "retaken" }
func (LeakSample) kind() string { return "leak_sample" }
func (Cause) kind() string      { return "cause" }
func (Summary) kind() string    { return "summary" }
func (Completion) kind() string { return "completion" }

// A Run is the records of one run, so far.
type Run struct {
	Policy Policy
	// Series has the samples of each of the policy's workloads, in its order.
	Series     []*Series
	Layouts    side.Pair[[]Layout]
	Causes     []Cause
	Summaries  []Summary
	Completion *Completion

	// Line is that of the latest record.
	Line int
	// SummaryLines has the line of each summary.
	SummaryLines []int

	byName map[string]*Series
	// open is the first sample of a pair whose second is yet to come.
	open *Sample
	// awaitingDisturbed is set after a calm retaken sample, whose partner must justify it.
	awaitingDisturbed bool
	// queue has the workloads that the fixed rule has yet to finish, in order.
	queue []*Series
}

// A Series is the samples of one workload.
type Series struct {
	Workload
	Samples side.Pair[[]Sample]
	// PairLines has the line on which each pair ends.
	PairLines []int
	Retaken   int
	// Leaks and ConfirmedLeaks are the first and the second set of leak samples.
	Leaks, ConfirmedLeaks side.Pair[[]LeakSample]
}

// Pairs is the number of whole pairs.
func (s *Series) Pairs() int { return min(len(s.Samples.Candidate), len(s.Samples.Reference)) }

// Named is the series of a workload, or nil.
func (r *Run) Named(workload string) *Series { return r.byName[workload] }

// Add checks the next record against those before it and keeps it.
func (r *Run) Add(record Record) error {
	_, isPolicy := record.(Policy)
	_, isSample := record.(Sample)
	_, isRetaken := record.(Retaken)
	_, isSummary := record.(Summary)
	_, isCompletion := record.(Completion)
	switch {
	case r.Completion != nil:
		return errors.New("a record follows the completion")
	case isPolicy != (r.byName == nil):
		return errors.New("the policy must be the first record, and come once")
	case r.open != nil && !isSample:
		return fmt.Errorf("the pair of %s lacks its %s sample", r.open.Workload, r.open.Side.Other())
	case r.awaitingDisturbed && !isRetaken:
		return errors.New("a pair was retaken that was not disturbed")
	case len(r.Summaries) > 0 && !isSummary && !isCompletion:
		return fmt.Errorf("a %s follows the summaries", record.kind())
	}
	return record.addTo(r)
}

func (r *Run) seriesOf(workload string, of side.Side) (*Series, error) {
	series := r.byName[workload]
	if series == nil {
		return nil, fmt.Errorf("the policy has no workload %q", workload)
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

// Total is the raw amount of a ratio metric in the whole sample.
func (s Sample) Total(m catalog.Metric) int64 {
	switch m {
	case catalog.CPU:
		return s.CPUNS
	case catalog.Wall:
		return s.WallNS
	case catalog.Bytes:
		return s.Bytes
	case catalog.Allocs:
		return s.Allocs
	default:
		return s.RetainedBytes
	}
}
