//go:build !linux

package system

// Reserve gives no CPUs: this system cannot pin a process.
func Reserve(int, int) (cpus []int, release func()) { return nil, func() {} }

// OnCPUs runs f.
func OnCPUs(_ []int, f func() error) error { return f() }

// HasWaitClock is false: this system does not tell how long a thread waited for a core.
func HasWaitClock() bool { return false }

// AvailableMemory is 0, for not known.
func AvailableMemory() uint64 { return 0 }

// WithPromptWake runs f.
func WithPromptWake(f func() error) error { return f() }

// OwnCPUs gives none.
func OwnCPUs() []int { return nil }

// Move does nothing.
func Move(int, []int) {}
