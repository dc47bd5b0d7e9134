package system

import (
	"syscall"

	"github.com/embedbench/embedbench/embedworkload/abort"
)

// PeakRSS is the most bytes that the process has had resident.
func PeakRSS() int64 {
	var usage syscall.Rusage
	abort.Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Maxrss
}
