package gate

import (
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/workload"
)

func TestEntryRaisesALockedCellUpToItsLock(t *testing.T) {
	w := workload.Workload{Name: "compile_execute", Locked: []metric.Metric{metric.Bytes}}
	g := evidence.Gates{
		Ceilings: map[metric.Metric]float64{metric.Bytes: 1.05},
		Accepted: []evidence.Acceptance{{Workload: w.Name, Metric: metric.Bytes}},
	}
	for ratio, want := range map[float64]float64{1.02: 1.05, 1.08: 1.08, 2: DefaultCeiling} {
		g.Accepted[0].Ratio = ratio
		if got, _ := ceilingOf(g, w, metric.Bytes); got != want {
			t.Errorf("an entry of %v gives the ceiling %v, want %v", ratio, got, want)
		}
	}
}
