package harness

import (
	"runtime"
	"time"

	"github.com/embedbench/embedbench/embedworkload/system"
)

const (
	warmUpTime   = 50 * time.Millisecond
	batchTime    = time.Millisecond
	leastBatches = 31
	leastTime    = 500 * time.Millisecond
	mostTime     = 2 * time.Second
	mostBatches  = 4096
	// briefPace divides the warm-up and measuring times of a brief request.
	briefPace = 5
)

// runBatches times one job many times over in this process. A batch starts at
// req.Units and doubles, up to req.MaxUnits, until it is long enough to time.
func runBatches(job Job, req Request) Reply {
	defer job.GC.Apply()()
	start, timer, pace := time.Now(), &meter{stopwatch: system.NewStopwatch(false, false)}, time.Duration(1)
	if req.Brief {
		pace = briefPace
	}
	reply := Reply{Units: req.Units, Batches: make([]Batch, 0, mostBatches)}
	next := func() (batch Batch, wall time.Duration) {
		if job.GC.PilesUp() {
			runtime.GC() // Never hold more than one batch's garbage.
		}
		job.stage(reply.Units)
		timer.cost = cost{}
		timer.time(func() { reply.Checksum = job.Run(reply.Units) })
		reply.Checksum = job.verify(reply.Units, reply.Checksum)
		return Batch{int64(timer.wall), timer.made.Bytes, timer.made.Objects}, timer.wall
	}

	for pace*time.Since(start) < warmUpTime {
		next()
	}
	// Stop doubling only after two long batches in a row, as a single one may have been interrupted.
	for long := 0; long < 2 && 2*reply.Units <= req.MaxUnits && time.Since(start) < leastTime; {
		long++
		if _, wall := next(); wall < batchTime {
			long = 0
			reply.Units *= 2
		}
	}

	for measured := time.Duration(0); ; {
		batch, wall := next()
		measured += wall
		reply.Batches = append(reply.Batches, batch)
		if enoughBatches(len(reply.Batches), pace*measured, time.Since(start)+wall) {
			reply.PeakRSS = system.PeakRSS()
			return reply
		}
	}
}

// enoughBatches reports whether measuring can stop. afterNext is the expected total time after one more batch.
func enoughBatches(count int, measured, afterNext time.Duration) bool {
	return count >= leastBatches && measured >= leastTime || afterNext > mostTime || count == mostBatches
}
