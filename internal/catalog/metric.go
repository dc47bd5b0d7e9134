package catalog

// A Metric is one measured quantity, per unit.
type Metric string

// Times are in nanoseconds and sizes in bytes.
const (
	CPU           Metric = "cpu"
	Wall          Metric = "wall"
	Bytes         Metric = "bytes"
	Allocs        Metric = "allocs"
	Retained      Metric = "retained"
	LeakedObjects Metric = "leaked_objects"
	LeakedBytes   Metric = "leaked_bytes"
	// Size is the size of a linked program. Only an engine as a whole has one.
	Size Metric = "size"
)

var (
	// RatioMetrics are judged by the ratio of the two sides.
	RatioMetrics = []Metric{CPU, Wall, Bytes, Allocs, Retained}
	// LeakMetrics are judged by the difference of the two sides.
	LeakMetrics = []Metric{LeakedObjects, LeakedBytes}
	// Metrics are all that a comparison can judge.
	Metrics = []Metric{CPU, Wall, Bytes, Allocs, Retained, LeakedObjects, LeakedBytes}
)

// IsTime reports whether the metric is a duration.
func (m Metric) IsTime() bool { return m == CPU || m == Wall }

// IsCount reports whether the metric counts objects.
func (m Metric) IsCount() bool { return m == Allocs || m == LeakedObjects }

// IsLeak reports whether the metric is one of LeakMetrics.
func (m Metric) IsLeak() bool { return m == LeakedObjects || m == LeakedBytes }

// A GCMode is how a workload's samples treat the collector.
type GCMode string

// The modes, as workers name them.
const (
	GCAutomatic GCMode = "automatic"
	GCOff       GCMode = "off"
	GCEvery64   GCMode = "forced_every_64"
	GCRetained  GCMode = "retained"
)

// Metrics are the ratio metrics of a workload in this mode.
func (g GCMode) Metrics() []Metric {
	if g == GCRetained {
		return []Metric{CPU, Retained, Bytes, Allocs}
	}
	return []Metric{CPU, Wall, Bytes, Allocs}
}
