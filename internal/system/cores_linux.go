package system

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A class says how well a CPU suits sampling. Lower is better.
type class int

const (
	performanceCore class = iota
	efficiencyCore
	// siblingThread is a further hardware thread of a core that is listed already.
	siblingThread
)

type cpu struct {
	number int
	class  class
	// taken is set if another run has reserved the CPU, and busy if some other program keeps it busy.
	taken, busy bool
}

// Reserve chooses procs CPUs for each of jobs parallel jobs, and keeps other runs of this program off them until
// release is called. With 0 jobs it takes every free performance core, up to the container's CPU quota. It returns
// no CPUs where pinning is not allowed.
func Reserve(jobs, procs int) (cpus []int, release func()) {
	numbers := OwnCPUs()
	if numbers == nil {
		return nil, func() {}
	}
	root := os.DirFS("/")
	all, quota := classify(root, numbers), cpuQuota(root)
	if len(choose(all, jobs, procs, quota)) < countOf(all, performanceCore) {
		markBusy(root, all) // Avoid busy CPUs: claims made in other containers are invisible here.
	}
	return claim(all, func(all []cpu) []int { return choose(all, jobs, procs, quota) }, "@embedbench-cpu-")
}

// claim reserves the CPUs that pick chooses. A claim is a bound name in Linux's abstract socket
// namespace: nothing can connect to it, it needs no file, and it ends with the process.
func claim(all []cpu, pick func([]cpu) []int, prefix string) (cpus []int, release func()) {
	held := map[int]int{}
	for {
		cpus = pick(all)
		next := slices.IndexFunc(all, func(c cpu) bool {
			_, mine := held[c.number]
			return !mine && !c.taken && slices.Contains(cpus, c.number)
		})
		if next < 0 {
			break
		}
		socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err == nil {
			err = unix.Bind(socket, &unix.SockaddrUnix{Name: prefix + strconv.Itoa(all[next].number)})
		}
		held[all[next].number], all[next].taken = socket, errors.Is(err, unix.EADDRINUSE)
	}
	return cpus, func() {
		for _, socket := range held {
			_ = unix.Close(socket)
		}
	}
}

// choose picks the best procs CPUs for each job. quota is in whole CPUs, or 0 for no limit.
func choose(all []cpu, jobs, procs, quota int) (cpus []int) {
	rank := func(set bool) int {
		if set {
			return 1
		}
		return 0
	}
	ranked := slices.SortedStableFunc(slices.Values(all), func(a, b cpu) int {
		return cmp.Or(rank(a.taken)-rank(b.taken), int(a.class-b.class), rank(a.busy)-rank(b.busy),
			b.number-a.number) // CPU 0 serves most interrupts, so it is the last choice.
	})
	if jobs == 0 {
		// Use every free CPU of the best class. If none is free, use every CPU of the best class.
		alike := slices.IndexFunc(ranked, func(c cpu) bool { return c.taken != ranked[0].taken || c.class != ranked[0].class })
		if alike < 0 {
			alike = len(ranked)
		}
		jobs = max(1, min(alike, cmp.Or(quota, alike))/procs)
	}
	for _, c := range ranked[:min(jobs*procs, len(ranked))] {
		cpus = append(cpus, c.number)
	}
	return cpus
}

func countOf(all []cpu, wanted class) (count int) {
	for _, c := range all {
		if c.class == wanted {
			count++
		}
	}
	return count
}

// classify reads the CPUs' classes from /sys. Intel lists its efficiency cores,
// and other makers give them a lower capacity.
func classify(root fs.FS, numbers []int) []cpu {
	about := func(number int, file string) string {
		return readText(root, fmt.Sprintf("sys/devices/system/cpu/cpu%d/%s", number, file))
	}
	capacities, highest := map[int]int{}, 0
	for _, number := range numbers {
		capacities[number], _ = strconv.Atoi(about(number, "cpu_capacity"))
		highest = max(highest, capacities[number])
	}
	atoms, seen := readText(root, "sys/devices/cpu_atom/cpus"), map[string]bool{}
	all := make([]cpu, len(numbers))
	for i, number := range numbers {
		all[i].number = number
		core := about(number, "topology/thread_siblings_list")
		switch {
		case core != "" && seen[core]:
			all[i].class = siblingThread
		case listed(atoms, number) || 4*capacities[number] < 3*highest:
			all[i].class = efficiencyCore
		}
		seen[core] = true
	}
	return all
}

// listed reports whether a list such as "0-3,8" has a number.
func listed(list string, number int) bool {
	for span := range strings.SplitSeq(list, ",") {
		from, to, _ := strings.Cut(span, "-")
		first, err := strconv.Atoi(from)
		last, _ := strconv.Atoi(cmp.Or(to, from))
		if err == nil && first <= number && number <= last {
			return true
		}
	}
	return false
}

// markBusy watches the CPUs for a tenth of a second, and marks those that were idle for under half of it.
func markBusy(root fs.FS, all []cpu) {
	const ticks, tick = 10, 10 * time.Millisecond
	idleTicks := func() map[int]int {
		idle := map[int]int{}
		for line := range strings.Lines(readText(root, "proc/stat")) {
			var number, user, nice, system, count int
			if _, err := fmt.Sscanf(line, "cpu%d %d %d %d %d", &number, &user, &nice, &system, &count); err == nil {
				idle[number] = count
			}
		}
		return idle
	}
	before := idleTicks()
	time.Sleep(ticks * tick)
	after := idleTicks()
	for i, c := range all {
		all[i].busy = after[c.number]-before[c.number] < ticks/2
	}
}
