//go:build !linux && !darwin

package harness

// peakRSS is 0, for not known. The runner does not run workers on this system.
func peakRSS() int64 { return 0 }
