package harness

import (
	"runtime"
	"slices"
	"sync"
)

// A heap is what is alive on the Go heap at one moment.
type heap struct{ bytes, objects int64 }

// liveHeap collects twice: pooled and finalized objects outlive one collection.
func liveHeap(job Job) heap {
	if job.Release != nil {
		job.Release()
	}
	collect()
	collect()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return heap{int64(stats.HeapAlloc), int64(stats.HeapObjects)}
}

// LiveBytes is the size of all that is alive on the Go heap.
func LiveBytes() int64 { return liveHeap(Job{}).bytes }

// A leakCount compares what is alive at two moments, while a job stays open.
type leakCount struct {
	job     Job
	running census
	before  heap
}

// begin takes the first count, once the goroutines beyond an earlier census have had time to end.
func (c *leakCount) begin(earlier census) {
	c.running = settledCensus(earlier)
	c.before = liveHeap(c.job)
}

// end takes the second count, and returns the difference.
func (c *leakCount) end() Leftovers {
	goroutines := settledCensus(c.running).beyond(c.running)
	after := liveHeap(c.job)
	runtime.KeepAlive(c) // The first count included the job and the census, so the second must too.
	return Leftovers{after.objects - c.before.objects, after.bytes - c.before.bytes, int64(goroutines)}
}

// countLeaks counts what a batch leaves alive while the job stays open. The collector stays on whatever
// the job's mode, as nothing here is timed. With req.Output, it profiles what is kept between the two counts.
func countLeaks(job Job, req Request) Reply {
	reply, count := Reply{Units: req.Units}, &leakCount{job: job}
	var atStart census
	start := func() { atStart = takeCensus() }
	first := func() {
		count.begin(atStart)
		if req.Output != "" {
			runtime.MemProfileRate = 1
		}
	}
	second := func() {
		runtime.MemProfileRate = 0
		reply.Leftovers = count.end()
		if req.Output != "" {
			writeHeapProfile(req.Output, 1)
		}
	}

	startSpareThreads()
	if all := req.Warmup + req.Units; job.Restarts {
		reply.Checksum = job.withPauses(all, pause{all, start}, pause{req.Units, first}, pause{0, second})
	} else {
		start()
		job.Exercise(req.Warmup)
		job.stage(req.Units)
		first()
		checksum := job.Run(req.Units)
		second()
		reply.Checksum = job.verify(req.Units, checksum)
	}
	runtime.KeepAlive(atStart) // As for the count's own census.
	return reply
}

// startSpareThreads leaves the runtime a few idle threads. It would otherwise start one when a system call is slow, as on
// a busy machine, and the 5 KiB that it keeps for that would look like a leak.
func startSpareThreads() {
	const spare = 3
	var started, ended sync.WaitGroup
	started.Add(spare)
	ended.Add(spare)
	for range spare {
		go func() {
			defer ended.Done()
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started.Done()
			started.Wait()
		}()
	}
	ended.Wait()
}

// readingBatch is the most units in a batch between heap readings. A cache that keeps one staged input can keep all
// those of its batch, so batches must be small and alike.
const readingBatch = 256

// readHeaps runs req.Units, and then reads the live heap after each of req.Gaps, while the job stays open.
func readHeaps(job Job, req Request) Reply {
	heaps := make([]heap, 0, len(req.Gaps))
	read := func() { heaps = append(heaps, liveHeap(job)) }
	reply := Reply{Units: req.Units}
	ends := countEnds(func() { reply.Checksum = job.Exercise(req.Units) })
	if job.Restarts && ends > 0 {
		pauses, units := make([]pause, len(req.Gaps)), 0
		for i, gap := range slices.Backward(req.Gaps) {
			pauses[i] = pause{units, read}
			units += gap
		}
		job.withPauses(units, pauses...)
	} else {
		for _, gap := range req.Gaps {
			for ; gap > 0; gap -= readingBatch {
				job.Exercise(min(gap, readingBatch))
			}
			job.stage(1) // The inputs of the last batch must not count.
			read()
		}
	}
	for _, h := range heaps {
		growth := Leftovers{Objects: h.objects - heaps[0].objects, Bytes: h.bytes - heaps[0].bytes}
		reply.Readings = append(reply.Readings, growth)
	}
	runtime.KeepAlive(job)
	return reply
}
