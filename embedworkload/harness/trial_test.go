package harness

import (
	"testing"
	"time"
)

func TestOneStallDoesNotEndATrial(t *testing.T) {
	const span, most = 100 * time.Millisecond, 1000
	calls := 0
	job := Job{GC: GCOff, Restarts: true, Run: func(int) uint64 {
		if calls++; calls == 2 {
			StopTimer()
			time.Sleep(3 * span)
			StartTimer()
		}
		return 0
	}}
	if reply := takeTrial(job, Request{Units: 1, MaxUnits: most, Span: span}); reply.Units <= 2 {
		t.Errorf("it ended at %d units: %+v", reply.Units, reply.Trial)
	}
}
