package harness

import (
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"unsafe"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/startup"
	"github.com/embedbench/embedbench/embedworkload/system"
)

func writeProfile(path string, write func(io.Writer)) {
	file := abort.Must(os.Create(path))
	write(file)
	abort.Check(file.Close())
}

// writeHeapProfile writes the heap profile. rate is the runtime.MemProfileRate at which it was recorded.
func writeHeapProfile(path string, rate int) {
	runtime.GC()                  // The profile lags behind the collector.
	runtime.MemProfileRate = rate // The profile is scaled by the rate at which it is written.
	writeProfile(path, func(out io.Writer) { abort.Check(pprof.Lookup("allocs").WriteTo(out, 0)) })
	runtime.MemProfileRate = 0
}

// profileCPU profiles a long run.
func profileCPU(job Job, req Request) (reply Reply) {
	defer job.GC.Apply()()
	run := newLongRun(job, req)
	writeProfile(req.Output, func(out io.Writer) {
		runtime.SetCPUProfileRate(startup.ProfileHertz)
		abort.Check(pprof.StartCPUProfile(out))
		defer pprof.StopCPUProfile()
		before := system.CPUTime()
		reply = run.measure()
		reply.CPUNS = int64(system.CPUTime() - before)
	})
	return reply
}

// profileLongHeap records a sample of a long run's allocations. Recording all would make it many times slower.
func profileLongHeap(job Job, req Request) Reply {
	const bytesPerRecord = 16 << 10
	defer job.GC.Apply()()
	run := newLongRun(job, req)
	run.timer.heapRate = bytesPerRecord
	reply := run.measure()
	liveHeap(job)
	writeHeapProfile(req.Output, bytesPerRecord)
	runtime.KeepAlive(job)
	return reply
}

// profileHeap records the allocations of one batch, and which are still alive after it.
// The reply has their exact number, as the profile misses some tiny ones.
func profileHeap(job Job, req Request) Reply {
	job.Exercise(req.Warmup)
	job.stage(req.Units)
	runtime.GC()
	reply, timer := Reply{Units: req.Units}, &meter{stopwatch: system.NewStopwatch(false, false), heapRate: 1}
	unitHook.left, unitHook.run = 1, (&tinyShifter{timer: timer}).shift
	timer.time(func() { reply.Checksum = job.Run(req.Units) })
	unitHook.left = 0
	reply.Allocs = timer.made.Objects
	liveHeap(job)
	writeHeapProfile(req.Output, 1)
	reply.Checksum = job.verify(req.Units, reply.Checksum)
	runtime.KeepAlive(job)
	return reply
}

// A tinyShifter makes the heap profile fair to tiny objects. Go packs them into
// 16-byte blocks and records only the one that opens a block, so of two functions
// that allocate 8 bytes in turn, one would get all the blame. With a shifter, every
// other unit starts in a half-used block.
type tinyShifter struct {
	half bool
	last *uint64
	// timer is the meter from whose count the shifter subtracts its own allocations.
	timer *meter
}

func (s *tinyShifter) shift() {
	unitHook.left = 1
	if !s.timer.running {
		return
	}
	s.half = !s.half
	for range 2 {
		s.last = new(uint64)
		s.timer.made.Objects--
		if opensBlock := uintptr(unsafe.Pointer(s.last))%16 == 0; opensBlock == s.half {
			break
		}
	}
}
