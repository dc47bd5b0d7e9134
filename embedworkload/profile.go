package main

import (
	"io"
	"os"
	"runtime"
	"runtime/pprof"
)

// profileHertz asks for more than the default 100 samples a second. The kernel
// may deliver fewer, so the runner scales the profile to the measured time.
const profileHertz = 1000

func writeProfile(path string, write func(io.Writer)) {
	file := must(os.Create(path))
	write(file)
	check(file.Close())
}

// profileCPU repeats the batch, so that a long profile keeps the memory bound of a sample.
func profileCPU(w workload, j job, req request) reply {
	defer w.gc.apply()()
	j.exercise(req.Warmup)
	answer := reply{Units: req.Units}
	writeProfile(req.Output, func(out io.Writer) {
		runtime.SetCPUProfileRate(profileHertz)
		check(pprof.StartCPUProfile(out))
		defer pprof.StopCPUProfile()
		for done := 0; done < max(req.MaxUnits, req.Units); done += req.Units {
			answer.Checksum = j.exercise(req.Units)
			if w.gc == gcOff || w.gc == gcRetained {
				runtime.GC()
			}
		}
	})
	return answer
}

// profileHeap records every allocation of one batch, and which are still alive after it.
func profileHeap(_ workload, j job, req request) reply {
	j.exercise(req.Warmup)
	j.ready(req.Units)
	runtime.GC()
	runtime.MemProfileRate = 1
	sum := j.run(req.Units)
	liveHeap()
	runtime.GC() // The profile lags behind the collector.
	writeProfile(req.Output, func(out io.Writer) { check(pprof.Lookup("allocs").WriteTo(out, 0)) })
	runtime.MemProfileRate = 0
	answer := reply{Units: req.Units, Checksum: j.verify(req.Units, sum)}
	runtime.KeepAlive(j)
	return answer
}
