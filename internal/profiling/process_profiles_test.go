package profiling

import (
	"testing"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
)

func TestSetUpIsProfiledOnlyWhereItMatters(t *testing.T) {
	const ms = time.Millisecond
	samples := func(cpu, wall time.Duration) []evidence.Sample {
		return []evidence.Sample{{Totals: metric.Totals{CPUNS: int64(cpu), WallNS: int64(wall)}}}
	}
	for name, c := range map[string]struct {
		cpu, wall, want time.Duration
		shared          bool
	}{
		"slower set-up":               {cpu: 17 * ms, wall: 10 * ms, want: 5 * ms},
		"faster set-up":               {cpu: 11 * ms, wall: 10 * ms},
		"slower units and warm-up":    {cpu: 104 * ms, wall: 100 * ms},
		"units that sleep":            {cpu: 12 * ms, wall: 50 * ms},
		"a process that others share": {cpu: 17 * ms, wall: 10 * ms, shared: true},
	} {
		series := &evidence.Series{}
		series.Shared = c.shared
		series.Samples.Candidate, series.Samples.Reference = samples(c.cpu, c.wall), samples(12*ms, 10*ms)
		if got := ExtraSetUp(series); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
