package harness

import "syscall"

// peakRSS is the most bytes that the process has had resident.
func peakRSS() int64 {
	var usage syscall.Rusage
	Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Maxrss
}
