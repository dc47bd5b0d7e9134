package collect

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/worker"
)

// ListBenchmarks runs each benchmark that matches a pattern once, and lists them by package.
// Nothing else tells which sub-benchmarks there are.
func (s *Sampler) ListBenchmarks(
	ctx context.Context, binaries worker.Binary, pattern string,
) (map[string][]worker.Benchmark, error) {
	s.Meter.Phase("listing benchmarks", 0)
	// Like go test, this runs one package's benchmarks at a time.
	return eachPackage(ctx, binaries, 1, func(ctx context.Context, path string) ([]worker.Benchmark, error) {
		if !binaries.Packages[path].HasBenchmarks {
			return nil, nil
		}
		listing := evidence.Workload{
			Name: "listing the benchmarks of " + path, Kind: evidence.Benchmark, Package: path, Base: pattern,
		}
		replies, err := s.run(ctx, worker.Ring{Workload: listing, Calls: []worker.Call{{
			Binary: binaries, Request: worker.Request{Mode: worker.List},
		}}})
		return replies[0].Benchmarks, err
	})
}

// Test runs the tests of each package.
func (s *Sampler) Test(ctx context.Context, binaries worker.Binary) (map[string]worker.TestRun, error) {
	s.Meter.Phase("running the tests of the "+string(binaries.Side), 0)
	return eachPackage(ctx, binaries, runtime.GOMAXPROCS(0), func(ctx context.Context, path string) (worker.TestRun, error) {
		return binaries.Packages[path].Test(ctx)
	})
}

// eachPackage does something for every package, so many at once, and returns the results by import path.
func eachPackage[T any](
	ctx context.Context, binaries worker.Binary, atOnce int, do func(ctx context.Context, path string) (T, error),
) (map[string]T, error) {
	results := map[string]T{}
	var mutex sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, path := range slices.Sorted(maps.Keys(binaries.Packages)) {
		group.Go(func() error {
			result, err := do(ctx, path)
			mutex.Lock()
			defer mutex.Unlock()
			results[path] = result
			return err
		})
	}
	return results, group.Wait()
}
