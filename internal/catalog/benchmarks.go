package catalog

import (
	"strings"
	"time"

	"github.com/embedbench/embedbench/internal/workload"
)

// Benchmark is the workload of a Go benchmark. Its name is the package's path within
// the host module, if it is not the module's root, then a dot and the benchmark's name.
func Benchmark(module, importPath, name string, order int) workload.Workload {
	w := workload.Workload{
		Name: name, Base: name, Package: importPath, Order: order,
		Kind: workload.Benchmark, GCMode: workload.GCAutomatic, Metrics: workload.Benchmark.Gated(),
	}
	if importPath != module {
		w.Name = strings.TrimPrefix(importPath, module+"/") + "." + name
	}
	w.Digest = digest(w, "")
	return w
}

// AreSiblings reports whether two Go benchmarks belong to the same top-level Benchmark function.
func AreSiblings(a, b string) bool {
	functionOf := func(name string) string {
		function, _, _ := strings.Cut(name, "/")
		return function
	}
	return functionOf(a) == functionOf(b)
}

// RunBefore returns the Go benchmarks that a process runs before w, with their iterations. A long sample runs all
// that go test would have run first. That is too slow for a short sample, which runs each earlier sibling once.
func RunBefore(w workload.Workload) map[string]int {
	iterations := map[string]int{}
	for _, earlier := range w.Earlier {
		if w.IsLong() {
			iterations[earlier.Name] = earlier.Iterations
		} else if AreSiblings(earlier.Name, w.Base) {
			iterations[earlier.Name] = 1
		}
	}
	return iterations
}

// AsEarlier sizes a benchmark to run for about 5 ms before a later one, given the time of its first iteration.
func AsEarlier(name string, first time.Duration) workload.EarlierBenchmark {
	const length, most = 5 * time.Millisecond, 10_000
	return workload.EarlierBenchmark{Name: name, Iterations: int(min(max(length/max(first, 1), 1), most))}
}
