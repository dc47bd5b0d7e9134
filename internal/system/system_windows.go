package system

import (
	"os"
	"syscall"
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
