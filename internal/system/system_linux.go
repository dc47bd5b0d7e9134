package system

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// Cores lists the CPUs to which this process can pin, and how many of the first
// are separate physical cores. It is empty where pinning is not allowed.
func Cores() (cpus []int, physical int) {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil || unix.SchedSetaffinity(0, &allowed) != nil {
		return nil, 0
	}
	var siblings []int
	seen := map[string]bool{}
	for cpu := 0; len(cpus)+len(siblings) < allowed.Count(); cpu++ {
		if !allowed.IsSet(cpu) {
			continue
		}
		core, err := os.ReadFile(fmt.Sprintf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu))
		if err == nil && seen[string(core)] {
			siblings = append(siblings, cpu)
		} else {
			cpus, seen[string(core)] = append(cpus, cpu), true
		}
	}
	slices.Reverse(cpus) // CPU 0 serves most interrupts, so it is the last choice.
	return append(cpus, siblings...), len(cpus)
}

// OnCPUs runs f so that the processes it starts stay on the given CPUs from their
// first instruction. With no CPUs they run anywhere.
func OnCPUs(cpus []int, f func() error) error {
	if len(cpus) == 0 {
		return f()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, pinned unix.CPUSet
	for _, cpu := range cpus {
		pinned.Set(cpu)
	}
	if err := errors.Join(unix.SchedGetaffinity(0, &before), unix.SchedSetaffinity(0, &pinned)); err != nil {
		return fmt.Errorf("pinning to CPUs %v: %w", cpus, err)
	}
	return errors.Join(f(), unix.SchedSetaffinity(0, &before))
}

// ResidentMemory is the memory, in bytes, that a process has now, or 0 if it is gone.
func ResidentMemory(pid int) uint64 {
	var size, resident uint64
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(text), &size, &resident)
	return resident * uint64(os.Getpagesize())
}

// HasWaitClock reports whether a worker can tell how long it waited for a core.
func HasWaitClock() bool {
	_, err := os.Stat("/proc/thread-self/schedstat")
	return err == nil
}

// CPUModel names the processor, if the system does.
func CPUModel() string {
	text, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`(?m)^model name\s*: (.*)$`).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}
