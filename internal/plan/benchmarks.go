package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// Benchmarks make the Go benchmarks of a host module the workloads. The zero value selects none.
type Benchmarks struct {
	// Packages and Pattern select them, as the arguments and -bench of go test do.
	Packages []string
	Pattern  string
	// Hosts are each a folder or DIR@REF. An empty candidate is the current folder, and an empty reference the candidate's.
	Hosts side.Pair[string]
	// HostGiven is set if the command line names the candidate's.
	HostGiven bool
	// TestArgs are passed to the test binaries whenever they run.
	TestArgs []string
	// SkipTests leaves out the packages' tests, which stand in for a checksum.
	SkipTests bool
}

// On reports whether the workloads are Go benchmarks.
func (b Benchmarks) On() bool { return len(b.Packages) > 0 }

func (w *Workspace) prepareHost(ctx context.Context, b *builtSide) error {
	spec := cmp.Or(w.Benchmarks.Hosts.Of(b.of), w.Benchmarks.Hosts.Candidate, ".")
	source, err := engine.OpenHost(ctx, spec, filepath.Join(w.checkoutFolder(b, spec), "host"))
	if err != nil {
		return fmt.Errorf("the %s's host: %w", b.of, err)
	}
	tool, err := w.toolchain(ctx, b.of, "go="+w.tool.OtherGoFor(ctx, source.Path))
	if err != nil {
		return err
	}
	b.settings = tool.Settings
	b.host, err = build.PrepareHost(ctx, tool, build.HostRequest{
		Source: source, Patterns: w.Benchmarks.Packages, TestArgs: w.Benchmarks.TestArgs,
		Engine: b.engine, Side: b.of, Dir: filepath.Join(b.dir, "build"),
	})
	if err == nil {
		b.engine = b.host.Engine
	}
	return err
}

func (b *builtSide) compileHost(ctx context.Context) error {
	binaries, err := b.host.Compile(ctx)
	if err != nil {
		return err
	} else if len(binaries.Packages) == 0 {
		return fmt.Errorf("the packages that --package selects in %s have no _test.go file, and so no benchmark; "+
			"write a func BenchmarkXxx(*testing.B) there", b.host.Module)
	}
	b.subject = provenance.OfHost(binaries, b.host.Module, b.engine.Engine, b.settings)
	return nil
}

// findBenchmarks lists the benchmarks that any of the sides has. One that the first side lacks or skips
// has nothing to be judged against, and is marked as absent there. On the other side, that is a failure.
func (w *Workspace) findBenchmarks(ctx context.Context, sides ...*builtSide) (workloads []evidence.Workload, err error) {
	baseline, known := sides[0], map[string]int{}
	baseline.subject.AbsentBenchmarks = map[string]string{}
	for _, b := range sides {
		found, err := w.sampler.ListBenchmarks(ctx, b.subject.Binary, cmp.Or(w.Benchmarks.Pattern, "."))
		if err != nil {
			return nil, err
		}
		for _, path := range slices.Sorted(maps.Keys(found)) {
			var earlier []evidence.EarlierBenchmark
			for _, benchmark := range found[path] {
				workload := catalog.Benchmark(b.host.Module.Module, path, benchmark.Name, len(workloads))
				absent := baseline.subject.AbsentBenchmarks
				at, listed := known[workload.Name]
				switch {
				case b == baseline && benchmark.Skipped:
					absent[workload.Name] = "it skips on the " + string(b.of)
				case b != baseline && !listed:
					absent[workload.Name] = "the reference has no such benchmark"
				}
				if benchmark.Failed && absent[workload.Name] != "" {
					return nil, fmt.Errorf("%s fails on the %s; `go test -bench` shows why", workload.Name, b.of)
				}
				if listed {
					workloads[at].Parallel = workloads[at].Parallel || benchmark.Parallel
					continue
				}
				workload.Earlier, workload.Parallel = slices.Clip(earlier), benchmark.Parallel
				known[workload.Name], workloads = len(workloads), append(workloads, workload)
				if !benchmark.Skipped && !benchmark.Failed {
					earlier = append(earlier, catalog.AsEarlier(benchmark.Name, benchmark.Took))
				}
			}
		}
	}
	if len(workloads) == 0 {
		return nil, fmt.Errorf("the packages %q have no benchmark that matches --bench %q; "+
			"`go test -list Benchmark` shows what they have",
			w.Benchmarks.Packages, cmp.Or(w.Benchmarks.Pattern, "."))
	}
	return workloads, nil
}

// testHosts runs the selected packages' tests on both sides. Its outcome is nil if there are none to run.
func (w *Workspace) testHosts(ctx context.Context, both side.Pair[*builtSide]) (outcome *evidence.Tests, err error) {
	if !w.Benchmarks.On() || w.Benchmarks.SkipTests {
		return nil, nil
	}
	// One side runs after the other, as tests may use a fixed port or file.
	for _, b := range []*builtSide{both.Reference, both.Candidate} {
		if b.tests == nil {
			if b.tests, err = w.sampler.Test(ctx, b.subject.Binary); err != nil {
				return nil, err
			}
		}
	}
	outcome = &evidence.Tests{}
	for _, path := range slices.Sorted(maps.Keys(both.Candidate.tests)) {
		candidate, reference := both.Candidate.tests[path], both.Reference.tests[path]
		if err := failsAlone(path, candidate, reference); err != nil {
			return nil, err
		}
		for _, test := range reference.Failed {
			outcome.FailOnReference = append(outcome.FailOnReference, path+" "+test)
		}
	}
	return outcome, nil
}

// failsAlone is the error for the tests of a package that fail on the candidate and not on the reference.
func failsAlone(path string, candidate, reference worker.TestRun) error {
	alone := slices.DeleteFunc(slices.Clone(candidate.Failed), func(test string) bool {
		return slices.Contains(reference.Failed, test)
	})
	if len(alone) == 0 {
		return nil
	}
	return fmt.Errorf("%s of %s fails on the candidate alone, so its benchmarks may not do the same work; "+
		"mend it, or pass --skip-tests:%s", alone[0], path, candidate.OutputOf(alone[0]))
}
