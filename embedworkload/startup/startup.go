// Package startup turns a profiler on before the engine's packages are initialized, if the runner asks for that.
//
// Go initializes packages in the order of their paths, each as soon as its imports are ready. This package must import
// no more than runtime and syscall: it then comes before os, and so before every package that imports os or fmt.
package startup

import (
	"runtime"
	"syscall"
)

// ProfileHertz asks for more than the default 100 samples a second. The kernel
// may deliver fewer, so the runner scales the profile to the measured time.
const ProfileHertz = 1000

// HeapRate is the runtime.MemProfileRate that is in force for the whole process, or 0 if there is none.
var HeapRate int

func init() {
	switch mode, _ := syscall.Getenv("EMBEDBENCH_PROFILE"); mode {
	case "set_up_profile":
		// The runtime buffers the samples until pprof.StartCPUProfile reads them.
		runtime.SetCPUProfileRate(ProfileHertz)
	case "peak_profile":
		HeapRate = 4 << 10
		runtime.MemProfileRate = HeapRate
	}
}
