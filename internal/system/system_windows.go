package system

import (
	"os"
	"syscall"
	"time"
)

// Windows can read evidence but cannot run workers, which reply on an inherited
// descriptor. So it needs no more than this.

func ownGroup() *syscall.SysProcAttr { return nil }

// KillTree kills the process alone.
func KillTree(process *os.Process) error { return process.Kill() }

// LockedByAnother is false: files are not locked.
func LockedByAnother(*os.File) bool { return false }

// PeakMemory is not known.
func PeakMemory(*os.ProcessState) uint64 { return 0 }

// ResidentMemory is not known.
func ResidentMemory(int) uint64 { return 0 }

// CPUModel is not known.
func CPUModel() string { return "" }

// BlockingPipe returns a pipe.
func BlockingPipe() (r, w *os.File, err error) { return os.Pipe() }

// WithoutForks runs f.
func WithoutForks(f func() error) error { return f() }

// CPUClockStep is not known.
func CPUClockStep() time.Duration { return 0 }

// IsOwnAndUnlocked is false: without locks, nothing is known to be abandoned.
func IsOwnAndUnlocked(*os.File) bool { return false }
