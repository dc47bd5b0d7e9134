package system

import (
	"bytes"
	"fmt"
	"os"
	"syscall"

	"github.com/embedbench/embedbench/embedworkload/abort"
)

// PeakRSS is the most bytes that the process has had resident, without the pages of its
// executable. How many of those are mapped depends on the page cache, and not on the program.
// getrusage would not do: its figure is at least the size of the runner, which forked this process.
func PeakRSS() int64 {
	status := abort.Must(os.ReadFile("/proc/self/status"))
	kibibytes := func(name string) (amount int64) {
		_, rest, _ := bytes.Cut(status, []byte("\n"+name+":"))
		_, _ = fmt.Sscan(string(rest), &amount)
		return amount
	}
	code := kibibytes("RssFile")
	if runsFromTmpfs() {
		code += kibibytes("RssShmem") // Linux counts the files there as shared memory.
	}
	// Some sandboxes keep no high-water mark.
	return (max(kibibytes("VmHWM"), kibibytes("VmRSS")) - code) << 10
}

func runsFromTmpfs() bool {
	const tmpfsMagic = 0x01021994
	var filesystem syscall.Statfs_t
	return syscall.Statfs("/proc/self/exe", &filesystem) == nil && filesystem.Type == tmpfsMagic
}
