package harness

import (
	"cmp"
	"os"
	"runtime"
	"time"

	"github.com/embedbench/embedbench/embedworkload/system"
)

// takeSample measures one batch, in turns with the other workers of its ring.
func takeSample(job Job, req Request) Reply {
	defer job.GC.Apply()()
	if req.Shared && job.GC == GCAutomatic {
		alignTrigger() // It comes before the warm-up, which must leave each sync.Pool filled.
	}
	unit, timer := job.ready(req, req.Units)
	job.stage(req.Units)
	var baseline heap
	garbageDue = req.Garbage
	if job.GC == GCRetained && !job.WholeHeap {
		baseline = liveHeap(job)
	} else if !job.Restarts { // A second collection would empty every sync.Pool.
		collect()
		Stagger()
	}

	reply := Reply{Units: req.Units}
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
		// Extra units add to the time alone. If their allocations counted, the exact memory metrics would always catch
		// the planted slowdown, which would say nothing about the precision of times.
		checksum := timer.timeBatch(job, req.ExtraUnits)
		timer.finish()
		job.verify(req.ExtraUnits, checksum)
	}
	timer.report(&reply)
	if req.Shared {
		reply.CPUNS = cmp.Or(reply.CPUNS, int64(timer.cpu+timer.stoppedCPU))
	} else {
		reply.PeakRSS = system.PeakRSS()
	}
	return reply
}

// ready warms the job up, joins the ring, and faults in the heap that a batch of units will use.
func (j Job) ready(req Request, units int) (typicalUnit, *turnTimer) {
	unit := j.warmUp(max(0, req.Warmup-j.Warmed))
	timer := newTurnTimer(req)
	if !j.GC.PilesUp() && !heapTouched {
		size := j.GC.heapFor(unit.bytes, units, req.Garbage)
		if heapTouched = req.Shared; req.Shared {
			size = smallestHeap
		}
		touchHeap(size, timer.ring)
		if j.Stage != nil {
			runtime.GC() // Free the touched pages, so that the staged inputs reuse them.
		}
	}
	return unit, timer
}

// smallestHeap is the size at which Go first collects.
const smallestHeap = 4 << 20

// heapFor is about how many bytes of heap a batch goes through before the collector starts to reuse them.
func (m GCMode) heapFor(bytesPerUnit uint64, units, garbage int) uint64 {
	const mostTouched = 16 << 20
	if m == GCEvery64 {
		return min(64*bytesPerUnit, mostTouched)
	}
	return min(bytesPerUnit*uint64(units)+uint64(garbage), smallestHeap)
}

var (
	touched []byte
	// heapTouched is set once a shared process has touched its heap, which it keeps for its later requests.
	heapTouched bool
	// garbageDue is how many bytes Stagger has yet to allocate.
	garbageDue int
)

// Stagger allocates Request.Garbage bytes, once and with the timer stopped, so that samples start at different
// points of the collector's cycle.
func Stagger() {
	const piece = 64 << 10
	if garbageDue == 0 {
		return
	}
	StopTimer()
	defer StartTimer()
	for range garbageDue / piece {
		touched = make([]byte, piece)
	}
	touched, garbageDue = nil, 0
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
		end := len(touched) * part / parts
		system.Populate(touched[min(at, end):end])
		for ; at < end; at += os.Getpagesize() {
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
