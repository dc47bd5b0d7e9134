package main

import (
	"fmt"
	"os"
	"time"
)

type threadClock struct{ running, waiting time.Duration }

// threadClocks holds, by thread, the time spent on a core and in the queue for
// one. It is empty on systems that do not tell.
type threadClocks map[string]threadClock

func readThreadClocks() threadClocks {
	clocks := threadClocks{}
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		text, _ := os.ReadFile("/proc/self/task/" + thread.Name() + "/schedstat")
		var clock threadClock
		if _, err := fmt.Sscan(string(text), &clock.running, &clock.waiting); err == nil {
			clocks[thread.Name()] = clock
		}
	}
	return clocks
}

// waitSince is how long the busiest thread has waited for a core. The runtime's
// helper threads do not count: they mostly wait for the workload itself. Nor
// does sleep, which is the engine's own doing.
func (before threadClocks) waitSince() time.Duration {
	var busiest threadClock
	for thread, now := range readThreadClocks() {
		if running := now.running - before[thread].running; running > busiest.running {
			busiest = threadClock{running, now.waiting - before[thread].waiting}
		}
	}
	return busiest.waiting
}
