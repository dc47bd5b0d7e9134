package main

import (
	"runtime"
	"time"
)

const (
	warmUpTime   = 50 * time.Millisecond
	batchTime    = time.Millisecond
	leastBatches = 31
	leastTime    = 500 * time.Millisecond
	mostTime     = 2 * time.Second
	mostBatches  = 4096
)

// runBatches times one workload many times over in this process. A batch starts
// at req.Units and doubles, up to req.MaxUnits, until it is long enough to time.
func runBatches(w workload, j job, req request) reply {
	defer w.gc.apply()()
	start := time.Now()
	next := func(units int) interval {
		if w.gc == gcOff {
			runtime.GC() // One batch is all the garbage there ever is.
		}
		j.ready(units)
		cost := j.measure(units)
		cost.sum = j.verify(units, cost.sum)
		return cost
	}

	units := req.Units
	for time.Since(start) < warmUpTime {
		next(units)
	}
	// It takes two long batches in a row: one may just have been interrupted.
	for long := 0; long < 2 && 2*units <= req.MaxUnits && time.Since(start) < leastTime; {
		if long++; next(units).wall < batchTime {
			long, units = 0, 2*units
		}
	}

	answer := reply{Units: units, Batches: make([]batch, 0, mostBatches)}
	for measured := time.Duration(0); ; {
		cost := next(units)
		measured += cost.wall
		answer.Checksum = cost.sum
		answer.Batches = append(answer.Batches, batch{int64(cost.wall), cost.made.Bytes, cost.made.Objects})
		if enoughBatches(len(answer.Batches), measured, time.Since(start)+cost.wall) {
			return answer
		}
	}
}

// enoughBatches takes the time that the workload will have used after one more batch.
func enoughBatches(count int, measured, afterNext time.Duration) bool {
	return count >= leastBatches && measured >= leastTime || afterNext > mostTime || count == mostBatches
}
