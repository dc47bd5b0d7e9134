package collect

import (
	"testing"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
)

// A unit that seemed to take no time would get a leak count of millions of units.
func TestUnitTimeSurvivesAWaitLongerThanTheInterval(t *testing.T) {
	series := &evidence.Series{}
	samples := []evidence.Sample{{Units: 25, WallNS: 200_000, WaitNS: 900_000}}
	series.Samples.Candidate, series.Samples.Reference = samples, samples
	if got := UnitTime(series); got < time.Microsecond || got > 8*time.Microsecond {
		t.Errorf("a unit of 8 µs reads as %s", got)
	}
}
