//go:build unix

package system

import (
	"syscall"
	"time"
)

// CPUTime is all that the process has used so far, by the clock that the runner reads when it has ended.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
