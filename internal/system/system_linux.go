package system

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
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
	// A kernel that keeps no such figures has no file, or one of zeros.
	text, _ := os.ReadFile("/proc/thread-self/schedstat")
	return bytes.ContainsAny(text, "123456789")
}

// CPUModel names the processor, if the system does.
func CPUModel() string {
	text, _ := os.ReadFile("/proc/cpuinfo")
	return modelIn(string(text))
}

// modelIn reads /proc/cpuinfo. On Arm that has no name, but numbers for the maker and for each kind of core.
func modelIn(cpuinfo string) string {
	if match := regexp.MustCompile(`(?m)^model name\s*: (.*)$`).FindStringSubmatch(cpuinfo); match != nil {
		return match[1]
	}
	var numbers []string
	for _, match := range regexp.MustCompile(`(?m)^CPU (implementer|part)\s*: (.*)$`).FindAllStringSubmatch(cpuinfo, -1) {
		numbers = append(numbers, match[1]+" "+match[2])
	}
	slices.Sort(numbers)
	return strings.Join(slices.Compact(numbers), ", ")
}
