//go:build !linux

package system

// Cores is empty: this system cannot pin a process.
func Cores() (cpus []int, physical int) { return nil, 0 }

// OnCPUs runs f.
func OnCPUs(_ []int, f func() error) error { return f() }

// HasWaitClock is false: this system does not tell how long a thread waited for a core.
func HasWaitClock() bool { return false }
