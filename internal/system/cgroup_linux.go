package system

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// readText is a small file of /proc or /sys, or empty if the system has none.
func readText(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(text))
}

// cgroups lists the folders whose limits for a controller bind this process: its own
// control group and all above it, in version 1 and version 2. Some may not exist.
func cgroups(root fs.FS, controller string) (folders []string) {
	for line := range strings.SplitSeq(readText(root, "proc/self/cgroup"), "\n") {
		fields := strings.SplitN(line, ":", 3)
		if len(fields) < 3 || fields[1] != "" && !slices.Contains(strings.Split(fields[1], ","), controller) {
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			folders = append(folders, path.Join("sys/fs/cgroup", fields[1], group))
			if group == "/" {
				break
			}
		}
	}
	return folders
}

// cpuQuota is how many CPUs the container may keep busy, rounded down but at least 1, or 0 for no limit.
func cpuQuota(root fs.FS) (cpus int) {
	for _, folder := range cgroups(root, "cpu") {
		version1 := readText(root, folder+"/cpu.cfs_quota_us") + " " + readText(root, folder+"/cpu.cfs_period_us")
		var quota, period int
		_, err := fmt.Sscan(cmp.Or(readText(root, folder+"/cpu.max"), version1), &quota, &period)
		if err == nil && quota > 0 && period > 0 {
			whole := max(1, quota/period)
			cpus = min(cmp.Or(cpus, whole), whole)
		}
	}
	return cpus
}

// AvailableMemory is how many bytes new processes can use, within the container's limit, or 0 if not known.
func AvailableMemory() uint64 { return availableMemory(os.DirFS("/")) }

func availableMemory(root fs.FS) (bytes uint64) {
	_, rest, _ := strings.Cut(readText(root, "proc/meminfo"), "MemAvailable:")
	_, _ = fmt.Sscan(rest, &bytes)
	bytes <<= 10
	for _, folder := range cgroups(root, "memory") {
		text := cmp.Or(readText(root, folder+"/memory.max"), readText(root, folder+"/memory.limit_in_bytes"))
		if limit, err := strconv.ParseUint(text, 10, 64); err == nil {
			bytes = min(bytes, limit)
		}
	}
	return bytes
}
