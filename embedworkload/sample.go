package main

import (
	"os"
	"runtime"
	"time"

	"github.com/embedbench/embedbench/embedworkload/allocs"
)

// An interval is what one staged batch cost.
type interval struct {
	sum  checksum
	wall time.Duration
	made allocs.Count
}

func (j job) measure(units int) (cost interval) {
	// Reading the allocation counters stops the world, so the timer sits inside.
	cost.made = allocs.Of(func() {
		start := time.Now()
		cost.sum = j.run(units)
		cost.wall = time.Since(start)
	})
	return cost
}

func takeSample(w workload, j job, req request) reply {
	defer w.gc.apply()()
	req.Warmup = max(0, req.Warmup-j.warmed)
	warmUp := allocs.Of(func() { j.exercise(req.Warmup) })
	j.ready(req.Units)
	if w.gc != gcOff && w.gc != gcRetained && req.Warmup > 0 {
		touchHeap(warmUp.Bytes / uint64(req.Warmup) * uint64(req.Units))
	}
	var baseline heap
	if w.gc == gcRetained {
		baseline = liveHeap()
	} else {
		runtime.GC()
	}

	clock := readThreadClock()
	cost := j.measure(req.Units)
	answer := reply{
		Units: req.Units, WallNS: int64(cost.wall), WaitNS: int64(clock.waitSince()),
		Bytes: cost.made.Bytes, Allocs: cost.made.Objects,
	}
	if w.gc == gcRetained {
		answer.LiveBytes = liveHeap().bytes - baseline.bytes
	}
	answer.Checksum = j.verify(req.Units, cost.sum)

	if req.ExtraUnits > 0 {
		// Extra work counts as time alone. Counted as memory too, it would be
		// caught exactly, and say nothing of how well times are resolved.
		j.ready(req.ExtraUnits)
		clock = readThreadClock()
		extra := j.measure(req.ExtraUnits)
		answer.WaitNS += int64(clock.waitSince())
		answer.WallNS += int64(extra.wall)
		j.verify(req.ExtraUnits, extra.sum)
	}
	return answer
}

var touched []byte

// touchHeap faults in the memory that the interval will use, up to the size at
// which the collector starts to reuse it. A long-lived program pays for that once.
// Inside a short interval it would be a tenth of the time, and pull ratios towards 1.
func touchHeap(size uint64) {
	const smallestHeap = 4 << 20
	defer gcOff.apply()()
	touched = make([]byte, min(size, smallestHeap))
	for at := 0; at < len(touched); at += os.Getpagesize() {
		touched[at] = 1
	}
	touched = nil
}

type heap struct{ bytes, objects int64 }

// liveHeap collects twice: pooled and finalized objects outlive one collection.
func liveHeap() heap {
	escapedState, escapedTable = nil, nil
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return heap{int64(stats.HeapAlloc), int64(stats.HeapObjects)}
}

// countLeaks counts what a batch leaves alive while its state stays open. The
// collector stays on whatever the workload's mode, as nothing here is timed.
func countLeaks(_ workload, j job, req request) reply {
	j.exercise(req.Warmup)
	j.ready(req.Units)
	before := liveHeap()
	sum := j.run(req.Units)
	after := liveHeap()
	answer := reply{
		Units: req.Units, Checksum: j.verify(req.Units, sum),
		LiveBytes: after.bytes - before.bytes, LiveObjects: after.objects - before.objects,
	}
	runtime.KeepAlive(j)
	return answer
}

// firstResult tells the time at which the first unit was done.
func firstResult(_ workload, j job, req request) reply {
	sum := j.exercise(req.Units)
	return reply{Units: req.Units, Checksum: sum, FirstResultAt: time.Now().UnixNano()}
}
