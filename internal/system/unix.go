//go:build unix

package system

import (
	"errors"
	"os"
	"runtime"
	"syscall"
)

// KillTree kills a process that Command started, and all that it started in turn.
func KillTree(process *os.Process) error {
	if err := syscall.Kill(-process.Pid, syscall.SIGKILL); !errors.Is(err, syscall.ESRCH) {
		return err
	}
	return os.ErrProcessDone
}

// LockedByAnother locks the file until it is closed, or reports that another process has.
func LockedByAnother(file *os.File) bool {
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// PeakMemory is the most resident memory, in bytes, that an ended process had.
func PeakMemory(state *os.ProcessState) uint64 {
	peak := uint64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
