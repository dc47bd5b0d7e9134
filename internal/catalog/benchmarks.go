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

// AreSiblings reports whether two Go benchmarks' names are within the same function.
func AreSiblings(a, b string) bool {
	functionOf := func(name string) string {
		function, _, _ := strings.Cut(name, "/")
		return function
	}
	return functionOf(a) == functionOf(b)
}

// RunBefore has the iterations of each Go benchmark that a process runs before a workload. A long sample
// follows all that go test would have run. A short one cannot afford that, and follows one iteration of each sibling.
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

// AsEarlier gives a benchmark enough iterations to fill what a later one uses, going by the time of its first.
func AsEarlier(name string, first time.Duration) workload.EarlierBenchmark {
	const length, most = 5 * time.Millisecond, 10_000
	return workload.EarlierBenchmark{Name: name, Iterations: int(min(max(length/max(first, 1), 1), most))}
}
