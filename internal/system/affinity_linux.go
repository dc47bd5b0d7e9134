package system

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// OnCPUs runs f so that the processes it starts stay on the given CPUs from their
// first instruction. With no CPUs they run anywhere.
func OnCPUs(cpus []int, f func() error) error {
	if len(cpus) == 0 {
		return f()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before, pinned := unix.CPUSet{}, setOf(cpus)
	if err := errors.Join(unix.SchedGetaffinity(0, &before), unix.SchedSetaffinity(0, &pinned)); err != nil {
		return fmt.Errorf("pinning to CPUs %v: %w; pass --pin=false", cpus, err)
	}
	// Under SCHED_BATCH, a thread that wakes does not preempt the running one. A turn then costs one context switch,
	// and a waiting worker's idle threads do not interrupt its partner's turn.
	defer switchPolicy(unix.SCHED_NORMAL, unix.SCHED_BATCH)()
	return errors.Join(f(), unix.SchedSetaffinity(0, &before))
}

// WithPromptWake runs f under SCHED_NORMAL, so that the processes it starts can preempt others when they wake.
func WithPromptWake(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer switchPolicy(unix.SCHED_BATCH, unix.SCHED_NORMAL)()
	return f()
}

// switchPolicy sets the calling thread's scheduling policy, but only if its current policy is from.
func switchPolicy(from, to uint32) (restore func()) {
	usual, err := unix.SchedGetAttr(0, 0)
	if err != nil || usual.Policy != from || unix.SchedSetAttr(0, &unix.SchedAttr{Policy: to, Nice: usual.Nice}, 0) != nil {
		return func() {}
	}
	return func() { _ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: from, Nice: usual.Nice}, 0) }
}

func setOf(cpus []int) (set unix.CPUSet) {
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	return set
}

// OwnCPUs lists the CPUs that the calling thread may run on. It gives none where pinning is not allowed.
func OwnCPUs() (cpus []int) {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil || unix.SchedSetaffinity(0, &allowed) != nil {
		return nil
	}
	for number := 0; len(cpus) < allowed.Count(); number++ {
		if allowed.IsSet(number) {
			cpus = append(cpus, number)
		}
	}
	return cpus
}

// Move pins every thread of a running process to cpus.
func Move(pid int, cpus []int) {
	set := setOf(cpus)
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, thread := range threads {
		if id, err := strconv.Atoi(thread.Name()); err == nil {
			_ = unix.SchedSetaffinity(id, &set) // It may have just ended.
		}
	}
}
