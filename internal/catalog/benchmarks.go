package catalog

import (
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
)

// Benchmark is the workload of a Go benchmark. Its name is the package's path within
// the host module, if it is not the module's root, then a dot and the benchmark's name.
func Benchmark(module, importPath, name string, order int) evidence.Workload {
	w := evidence.Workload{
		Name: name, Base: name, Package: importPath, Order: order,
		Kind: evidence.Benchmark, GCMode: evidence.GCAutomatic, Metrics: evidence.Benchmark.Gated(),
	}
	if importPath != module {
		w.Name = strings.TrimPrefix(importPath, module+"/") + "." + name
	}
	w.Digest = digest(w, "")
	return w
}
