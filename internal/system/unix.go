//go:build unix

package system

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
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

// BlockingPipe returns a pipe whose ends stay in blocking mode, for child processes to use in raw system calls.
func BlockingPipe() (r, w *os.File, err error) {
	var ends [2]int
	err = WithoutForks(func() error {
		if err := syscall.Pipe(ends[:]); err != nil {
			return err
		}
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
		r, w = os.NewFile(uintptr(ends[0]), "pipe"), os.NewFile(uintptr(ends[1]), "pipe")
		return nil
	})
	return r, w, err
}

// WithoutForks runs f while this program starts no process. A child holds a copy of every
// open file until it execs, and a file that is open for writing cannot be executed
// ("text file busy", golang/go#22315). So write an executable only in here.
func WithoutForks(f func() error) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return f()
}

// CPUClockStep measures the least step of the clock that gives a process's CPU time.
// It is about a microsecond on most systems, and 10 ms in some sandboxes.
func CPUClockStep() time.Duration {
	return leastStep(func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	})
}

// IsOwnAndUnlocked reports whether this user owns a file and no process has it locked. It then holds the lock.
func IsOwnAndUnlocked(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() &&
		syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
