package system

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// ResidentMemory is the memory, in bytes, that a process has now, or 0 if it is gone.
func ResidentMemory(pid int) uint64 {
	text, _ := exec.Command("/bin/ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	kibibytes, _ := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64)
	return kibibytes << 10
}

// CPUModel names the processor.
func CPUModel() string {
	model, _ := syscall.Sysctl("machdep.cpu.brand_string")
	return model
}
