package system

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"testing/fstest"
	"time"
)

func filesOf(texts map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range texts {
		root[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return root
}

func cpuFiles(file string, values ...string) map[string]string {
	texts := map[string]string{}
	for number, value := range values {
		texts[fmt.Sprintf("sys/devices/system/cpu/cpu%d/%s", number, file)] = value
	}
	return texts
}

func TestChoiceOfCores(t *testing.T) {
	siblings := cpuFiles("topology/thread_siblings_list", "0-1", "0-1", "2-3", "2-3")
	for name, c := range map[string]struct {
		files              map[string]string
		jobs, procs, quota int
		want               []int
	}{
		"all, CPU 0 last":       {nil, 0, 1, 0, []int{3, 2, 1, 0}},
		"one of each core":      {siblings, 0, 1, 0, []int{2, 0}},
		"siblings if asked for": {siblings, 3, 1, 0, []int{2, 0, 3}},
		"Intel's hybrids":       {map[string]string{"sys/devices/cpu_atom/cpus": "1,2-3"}, 0, 1, 0, []int{0}},
		"big and little":        {cpuFiles("cpu_capacity", "1024", "980", "400", "400"), 0, 1, 0, []int{1, 0}},
		"a quota":               {nil, 0, 1, 2, []int{3, 2}},
		"whole lanes":           {nil, 0, 3, 0, []int{3, 2, 1}},
	} {
		if got := choose(classify(filesOf(c.files), []int{0, 1, 2, 3}), c.jobs, c.procs, c.quota); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if got := choose([]cpu{{number: 0}, {number: 1, busy: true}}, 1, 1, 0); !slices.Equal(got, []int{0}) {
		t.Errorf("beside a busy core: got %v", got)
	}
}

func TestRunsAtOnceTakeFreeCores(t *testing.T) {
	prefix := fmt.Sprintf("@embedbench-test-%d-", os.Getpid())
	reserve := func(jobs int, want ...int) func() {
		t.Helper()
		got, release := claim(classify(filesOf(nil), []int{0, 1, 2, 3}), func(all []cpu) []int { return choose(all, jobs, 1, 0) }, prefix)
		if !slices.Equal(got, want) {
			t.Errorf("%d jobs got %v, want %v", jobs, got, want)
		}
		return release
	}
	first := reserve(1, 3)
	defer reserve(1, 2)()
	defer reserve(0, 1, 0)()
	defer reserve(2, 3, 2)() // None is free.
	first()
	reserve(0, 3)()
}

func TestContainerLimits(t *testing.T) {
	const version2, version1 = "0::/pod/job", "4:cpu,cpuacct:/pod/job\n5:memory:/pod"
	for name, c := range map[string]struct {
		groups string
		files  map[string]string
		cpus   int
		memory uint64
	}{
		"none":        {version2, map[string]string{"pod/job/cpu.max": "max 100000", "pod/memory.max": "max"}, 0, 8 << 30},
		"rounds down": {version2, map[string]string{"pod/job/cpu.max": "250000 100000", "pod/job/memory.max": "1024"}, 2, 1024},
		"under one":   {version2, map[string]string{"cpu.max": "50000 100000"}, 1, 8 << 30},
		"a parent's":  {version2, map[string]string{"pod/job/cpu.max": "800000 100000", "pod/cpu.max": "300000 100000"}, 3, 8 << 30},
		"version 1": {version1, map[string]string{
			"cpu,cpuacct/cpu.cfs_quota_us": "200000", "cpu,cpuacct/cpu.cfs_period_us": "100000", "memory/pod/memory.limit_in_bytes": "4096",
		}, 2, 4096},
		"version 1, none": {version1,
			map[string]string{"cpu,cpuacct/cpu.cfs_quota_us": "-1", "cpu,cpuacct/cpu.cfs_period_us": "100000"}, 0, 8 << 30},
	} {
		files := map[string]string{"proc/self/cgroup": c.groups, "proc/meminfo": "MemTotal: 1 kB\nMemAvailable:    8388608 kB"}
		for name, text := range c.files {
			files["sys/fs/cgroup/"+name] = text
		}
		if cpus, memory := cpuQuota(filesOf(files)), availableMemory(filesOf(files)); cpus != c.cpus || memory != c.memory {
			t.Errorf("%s: %d CPUs and %d bytes", name, cpus, memory)
		}
	}
}

func TestCoarseClockIsNoticed(t *testing.T) {
	var fine time.Duration
	coarse := func() time.Duration {
		fine += 3 * time.Millisecond
		return fine.Truncate(10 * time.Millisecond)
	}
	if step := leastStep(coarse); step != 10*time.Millisecond {
		t.Errorf("got %s", step)
	}
}
