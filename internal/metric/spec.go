package metric

// A Unit is what a metric's amounts count.
type Unit int

// The units.
const (
	Nanoseconds Unit = iota + 1
	ByteCount
	// Count is a plain number, such as of allocations or goroutines.
	Count
)

// A Spec is one row of Table. A metric has either Total, and is judged by the
// ratio of the two sides, or Leak, and is judged by their difference.
type Spec struct {
	Name Metric
	Unit Unit
	// Title names the metric in a sentence.
	Title string
	// Flag names the flag that sets the ceiling. For a leak, it is the prefix of the two flags that set its limit.
	Flag string

	// Qualifies is set if `qualify` judges the metric. That set is frozen, so that it always has 92 ratio cells.
	Qualifies bool
	// Field is the JSON name under which `measure` reports the metric, or empty if it does not.
	Field string

	// Total reads the metric from a sample.
	Total func(Totals) int64
	// PerProcess is set for an amount that is not divided by the sample's units.
	PerProcess bool
	// FromHeap is set for a count of heap memory, to which the Go runtime can add a little of its own.
	FromHeap bool
	Leak     *Leak

	// BenchUnit is the unit in the Go benchmark format.
	BenchUnit string
	// Profile is the pprof sample type that shows where the cost is, or empty if none does.
	Profile string
}

// Leak describes a leak metric.
type Leak struct {
	// Left reads the metric from a leak sample.
	Left    func(Leftovers) int64
	Default LeakLimit
	// Screening scales the limit's Allowance for the first, short set of leak samples.
	Screening float64
	// OnHeap is set for an amount of heap memory, which a bounded cache can account for.
	OnHeap bool
	// InSteps is set if the amount grows in jumps, as the map or slice that holds a leak is resized.
	InSteps bool
}

// A LeakLimit is how much more than the reference the candidate may leave alive:
// an allowance for each sample, plus a tolerance for each of its units.
type LeakLimit struct {
	Allowance float64 `json:"allowance"`
	Tolerance float64 `json:"tolerance"`
}

// Spec is the metric's row, or an empty row for an unknown name.
func (m Metric) Spec() *Spec {
	for i := range Table {
		if Table[i].Name == m {
			return &Table[i]
		}
	}
	return &Spec{}
}

// Where lists the metrics for which keep returns true, in the table's order.
func Where(keep func(Spec) bool) (names []Metric) {
	for _, spec := range Table {
		if keep(spec) {
			names = append(names, spec.Name)
		}
	}
	return names
}

// Gateable lists the metrics that a comparison can judge.
func Gateable() []Metric { return Where(func(s Spec) bool { return s.Total != nil || s.Leak != nil }) }

// Ratios lists the metrics that are judged by a ratio.
func Ratios() []Metric { return Where(func(s Spec) bool { return s.Total != nil }) }

// Leaks lists the metrics that are judged by a difference.
func Leaks() []Metric { return Where(func(s Spec) bool { return s.Leak != nil }) }

// IsTime reports whether the metric is a duration.
func (m Metric) IsTime() bool { return m.Spec().Unit == Nanoseconds }

// IsLeak reports whether the metric is one of Leaks.
func (m Metric) IsLeak() bool { return m.Spec().Leak != nil }

// Of is the name of a cell, WORKLOAD:METRIC, as flags, files and reports spell it.
func (m Metric) Of(workload string) string { return workload + ":" + string(m) }

// In is the amount of a ratio metric in a whole sample. It is never negative.
func (m Metric) In(t Totals) float64 { return float64(max(m.Spec().Total(t), 0)) }
