//go:build !linux

package system

// A CPUSet is empty, as this system places threads itself.
type CPUSet struct{}

// AllowedCPUs returns the empty set.
func AllowedCPUs() CPUSet { return CPUSet{} }

// Pin does nothing.
func (*CPUSet) Pin(int) {}

// ThreadID is always 0, as no clock here belongs to a thread.
func ThreadID() int { return 0 }
