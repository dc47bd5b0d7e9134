package harness

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

func TestBlockedTimeCountsUnlessALaneWasHeldUp(t *testing.T) {
	working, blocked := laneRound{net: 100, cpu: 100}, laneRound{net: 300, cpu: 120}
	for name, c := range map[string]struct {
		lanes    []laneRound
		net, cpu time.Duration
	}{
		"a lock":           {[]laneRound{working, blocked}, 200, 220},
		"a preempted lane": {[]laneRound{{net: 100, cpu: 100, heldUp: true}, blocked}, 110, 220},
		"no thread clock":  {[]laneRound{{net: 100, heldUp: true}, {net: 300}}, 200, 0},
	} {
		if net, cpu := timesOf(c.lanes); net != c.net || cpu != c.cpu {
			t.Errorf("%s: got %d and %d, want %d and %d", name, net, cpu, c.net, c.cpu)
		}
	}
}

func TestLanesRunAtOnceAndPassOnFailures(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0))))
	var arrived atomic.Int32
	InParallel(func(int) { // It would never end if the lanes ran one after another.
		for arrived.Add(1); int(arrived.Load()) < Lanes(); {
			runtime.Gosched()
		}
	})
	err := func() (err error) {
		defer catchFailure(&err)
		InParallel(func(lane int) {
			if lane == 1 {
				Failf("wrong in lane %d", lane)
			}
		})
		return nil
	}()
	if err == nil || err.Error() != "wrong in lane 1" {
		t.Errorf("got %v", err)
	}
}
