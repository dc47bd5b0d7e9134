// Package allocs counts heap allocations exactly, for tests of Go programs that
// embed Lua and for embedbench's own worker.
//
// Counts are raw totals for the whole process, never rounded averages. Do not
// measure while other goroutines work, as they do in parallel tests. Measuring
// adds nothing to a count, and allocates nothing at all for up to 64 runs.
package allocs

import (
	"runtime"
	"slices"
)

// A Count is what a function allocated on the heap.
type Count struct {
	Objects uint64
	Bytes   uint64
}

// SoFar is all that the process has allocated. It stops the world, so call it outside any timer.
func SoFar() Count {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return Count{stats.Mallocs, stats.TotalAlloc}
}

// Since is what has been allocated since SoFar returned earlier.
func Since(earlier Count) Count {
	now := SoFar()
	return Count{now.Objects - earlier.Objects, now.Bytes - earlier.Bytes}
}

// Of calls f once and returns what was allocated meanwhile.
func Of(f func()) Count {
	before := SoFar()
	f()
	return Since(before)
}

// Least calls f once to warm up, then runs times, and returns the least count.
// Use it to claim that f allocates nothing: the runtime may add an allocation of
// its own to one run, but cannot take one away. It panics if runs is below 1.
func Least(runs int, f func()) Count {
	requireRuns(runs)
	f()
	least := Of(f)
	for range runs - 1 {
		count := Of(f)
		least = Count{min(least.Objects, count.Objects), min(least.Bytes, count.Bytes)}
	}
	return least
}

// Compare warms a and b up, calls them in turn runs times each, and returns the
// median count of each: the lower middle one if runs is even, so always a count
// that was measured. It panics if runs is below 1.
func Compare(runs int, a, b func()) (ofA, ofB Count) {
	requireRuns(runs)
	const onStack = 64
	countsA, countsB := make([]Count, 0, onStack), make([]Count, 0, onStack)
	a()
	b()
	for range runs {
		countsA = append(countsA, Of(a))
		countsB = append(countsB, Of(b))
	}
	return median(countsA), median(countsB)
}

func median(counts []Count) Count {
	middle := (len(counts) - 1) / 2
	slices.SortFunc(counts, func(x, y Count) int { return int(x.Objects - y.Objects) })
	objects := counts[middle].Objects
	slices.SortFunc(counts, func(x, y Count) int { return int(x.Bytes - y.Bytes) })
	return Count{objects, counts[middle].Bytes}
}

func requireRuns(runs int) {
	if runs < 1 {
		panic("allocs: runs must be at least 1")
	}
}
