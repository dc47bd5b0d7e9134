package harness

import (
	"io"
	"runtime"
	"runtime/debug"
	"runtime/pprof"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/startup"
	"github.com/embedbench/embedbench/embedworkload/system"
)

// The profiles in this file cover a process from its start. Package startup has turned them on.

// ProfileSetUp writes a CPU profile of all that the process has done so far, and of rest.
func ProfileSetUp(req Request, rest func()) (reply Reply, err error) {
	defer abort.Catch(&err)
	writeProfile(req.Output, func(out io.Writer) {
		abort.Check(pprof.StartCPUProfile(out))
		defer pprof.StopCPUProfile()
		rest()
		reply.CPUNS = int64(system.CPUTime())
	})
	return reply, nil
}

// setUp does what a sample does between preparing its job and starting its timer.
func (j Job) setUp(req Request) {
	j.ready(req, max(req.Units, req.MaxUnits))
	j.stage(req.Units)
	if !j.Restarts {
		runtime.GC()
	}
}

// profilePeak sets a job up and runs req.MaxUnits units, which may be 0. It writes a heap profile of the whole
// process. It uses no meter, since that would turn the profiler off.
func profilePeak(job Job, req Request) (reply Reply) {
	defer job.GC.Apply()()
	reply.Memory.note()
	job.setUp(req)
	reply.Memory.note()
	garbageDue = req.Garbage
	if job.Restarts {
		req.Units = req.MaxUnits
	} else if req.MaxUnits > 0 && job.GC != GCRetained {
		Stagger()
	}
	for done := 0; done < req.MaxUnits; done += req.Units {
		units := min(req.Units, req.MaxUnits-done)
		if done > 0 || units < req.Units {
			job.stage(units)
		}
		job.verify(units, job.Run(units))
		reply.Memory.note()
		if job.GC.PilesUp() {
			runtime.GC()
		}
	}
	reply.Memory.GCPercent = debug.SetGCPercent(-1)
	debug.SetGCPercent(reply.Memory.GCPercent)
	runtime.MemProfileRate = 0
	liveHeap(job)
	writeHeapProfile(req.Output, startup.HeapRate)
	runtime.KeepAlive(job)
	return reply
}

// note raises the figures to what the runtime holds now. Free pages count until the runtime gives them back,
// which it does slowly, so the figures include peaks between two calls.
func (m *Memory) note() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	m.Heap, m.Stacks = max(m.Heap, stats.HeapSys-stats.HeapReleased), max(m.Stacks, stats.StackSys)
}
