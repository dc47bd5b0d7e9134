package explain

import (
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
)

func TestOneKeptBufferIsNoCause(t *testing.T) {
	const units = 200
	for _, c := range []struct {
		workload string
		bytes    float64
		chance   bool
	}{{"string_build", 160, true}, {"string_build", 16 * units, false}, {"retained_dense_tables", 160, false}} {
		kept := evidence.Cause{Metric: metric.Retained, File: "stringlib.go", Cost: side.Pair[float64]{Candidate: c.bytes / units}}
		if keptByChance(kept, synthetic.Named(c.workload), units) != c.chance {
			t.Errorf("%+v", c)
		}
	}
}
