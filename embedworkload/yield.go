package main

import "runtime"

// With one P, the collector's background worker runs only when the workload is
// preempted, every 10 to 20 ms. A workload that allocates slowly can then, by
// chance, keep write barriers on for most of a process's life. Yielding lets a
// collection end in its usual time, as it would beside other goroutines or Ps.
var yields struct{ every, left int }

// yieldEvery makes endUnit yield after so many units, or never for 0.
func yieldEvery(units int) {
	if runtime.GOMAXPROCS(0) > 1 {
		units = 0
	}
	yields.every, yields.left = units, units
}

func endUnit() {
	if yields.left--; yields.left == 0 {
		yields.left = yields.every
		runtime.Gosched()
	}
}
