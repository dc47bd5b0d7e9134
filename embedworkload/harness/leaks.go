package harness

import (
	"runtime"
	"time"
)

// A heap is what is alive on the Go heap at one moment.
type heap struct{ bytes, objects int64 }

// liveHeap collects twice: pooled and finalized objects outlive one collection.
func liveHeap(job Job) heap {
	if job.Release != nil {
		job.Release()
	}
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return heap{int64(stats.HeapAlloc), int64(stats.HeapObjects)}
}

// LiveBytes is the size of all that is alive on the Go heap.
func LiveBytes() int64 { return liveHeap(Job{}).bytes }

// goroutineGrace is how long a goroutine may outlive its unit without counting as left running.
const goroutineGrace = 250 * time.Millisecond

// settle waits for the goroutines beyond so many to end, as long as goroutineGrace, and counts those left.
func settle(expected int) int {
	for start := time.Now(); runtime.NumGoroutine() > expected && time.Since(start) < goroutineGrace; {
		time.Sleep(time.Millisecond)
	}
	return runtime.NumGoroutine()
}

// countLeaks counts what a batch leaves alive while the job stays open. The
// collector stays on whatever the job's mode, as nothing here is timed.
func countLeaks(job Job, req Request) Reply {
	atStart := runtime.NumGoroutine()
	job.Exercise(req.Warmup)
	job.stage(req.Units)
	goroutinesBefore := settle(atStart)
	before := liveHeap(job)
	checksum := job.Run(req.Units)
	goroutinesAfter := settle(goroutinesBefore)
	after := liveHeap(job)
	reply := Reply{Units: req.Units, Checksum: job.verify(req.Units, checksum), Leftovers: Leftovers{
		Objects: after.objects - before.objects, Bytes: after.bytes - before.bytes,
		Goroutines: int64(goroutinesAfter - goroutinesBefore),
	}}
	runtime.KeepAlive(job)
	return reply
}
