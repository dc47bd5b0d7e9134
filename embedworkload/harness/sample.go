package harness

import (
	"os"
	"runtime"
	"time"
)

// takeSample measures one batch, in turns with the other workers of its ring.
func takeSample(job Job, req Request) Reply {
	defer job.GC.Apply()()
	unit := job.warmUp(max(0, req.Warmup-job.Warmed))
	timer := newTurnTimer(req)
	if !job.GC.PilesUp() {
		touchHeap(job.GC.heapFor(unit.bytes, req.Units, req.Garbage), timer.ring)
		if job.Stage != nil {
			runtime.GC() // So that the inputs go into memory that is touched.
		}
	}
	job.stage(req.Units)
	var baseline heap
	if job.GC == GCRetained && !job.WholeHeap {
		baseline = liveHeap(job)
	} else if !job.CollectsFirst {
		runtime.GC()
	}
	makeGarbage(req.Garbage)

	reply := Reply{Units: req.Units, NoUnitEnds: unit.ends == 0}
	timer.begin(unit.endsIn(req.Units + req.ExtraUnits))
	timer.time(func() { reply.Checksum = job.Run(req.Units) })
	reply.Bytes, reply.Allocs = timer.made.Bytes, timer.made.Objects
	if req.ExtraUnits == 0 {
		timer.finish()
	}
	timer.between(func() {
		if job.GC == GCRetained {
			reply.RetainedBytes = liveHeap(job).bytes - baseline.bytes
		}
		reply.Checksum = job.verify(req.Units, reply.Checksum)
	})
	if req.ExtraUnits > 0 {
		// Extra work counts as time alone. Counted as memory too, it would be
		// caught exactly, and say nothing of how well times are resolved.
		checksum := timer.timeBatch(job, req.ExtraUnits)
		timer.finish()
		job.verify(req.ExtraUnits, checksum)
	}
	reply.WallNS, reply.WaitNS = int64(timer.wall), int64(timer.wait)
	reply.TimedCPU, reply.StoppedNS, reply.UntimedNS = timer.cpu, int64(timer.stoppedCPU), int64(timer.stoppedCPU)
	reply.PeakRSS = peakRSS()
	return reply
}

// heapFor is about how many bytes of heap a batch goes through before the collector starts to reuse them.
func (m GCMode) heapFor(bytesPerUnit uint64, units, garbage int) uint64 {
	const smallestHeap, mostTouched = 4 << 20, 16 << 20
	if m == GCEvery64 {
		return min(64*bytesPerUnit, mostTouched)
	}
	return min(bytesPerUnit*uint64(units)+uint64(garbage), smallestHeap)
}

var touched []byte

// makeGarbage brings the next collection so many bytes nearer.
func makeGarbage(bytes int) {
	const piece = 64 << 10
	for range bytes / piece {
		touched = make([]byte, piece)
	}
	touched = nil
}

// touchHeap faults in the memory that the interval will use. A long-lived program pays for that once.
// Inside a short interval it would be a tenth of the time, and pull ratios towards 1.
//
// The workers of a ring touch their pages in turns. In a virtual machine some pages cost
// several times more than others, and each worker must get the same mix.
func touchHeap(size uint64, others *ring) {
	const parts = 32
	defer GCOff.Apply()()
	touched = make([]byte, size)
	at := 0
	for part := 1; part <= parts; part++ {
		for ; at < len(touched)*part/parts; at += os.Getpagesize() {
			touched[at] = 1
		}
		if others != nil {
			others.lap()
		}
	}
	touched = nil
}

// firstResult tells the time at which the first unit was done.
func firstResult(job Job, req Request) Reply {
	checksum := job.Exercise(req.Units)
	return Reply{Units: req.Units, Checksum: checksum, FirstResultAt: time.Now().UnixNano()}
}
