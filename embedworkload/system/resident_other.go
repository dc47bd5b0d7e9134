//go:build !linux && !darwin

package system

// PeakRSS is 0, for not known. The runner does not run workers on this system.
func PeakRSS() int64 { return 0 }
