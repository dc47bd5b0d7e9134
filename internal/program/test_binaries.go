package program

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/change"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// testBinaries are one side's tests and benchmarks of a host module, with a binary for each package.
type testBinaries struct {
	*Info
	workspace *Workspace
	skipTests bool
	// tests has the test results by package path. It is nil until the tests have run.
	tests map[string]*worker.TestRun
}

func (p *testBinaries) Build(ctx context.Context) error {
	binaries, err := p.Host.Compile(ctx)
	if err != nil {
		return err
	} else if len(binaries.Packages) == 0 {
		return fmt.Errorf("the packages that --package selects in %s have no _test.go file, and so no benchmark; "+
			"write a func BenchmarkXxx(*testing.B) there", p.Host.Module)
	}
	p.Subject = provenance.OfHost(binaries, p.Host.Module, p.Engine.Engine, p.Settings)
	return nil
}

func (p *testBinaries) Link(ctx context.Context, workloads []workload.Workload, seed int64, cache *build.Cache) (worker.Binary, error) {
	return p.Host.For(workloads).Link(ctx, seed, cache)
}

func (p *testBinaries) Coverage(ctx context.Context, code *change.Code) (worker.Binary, error) {
	return p.Host.Coverage(ctx, code)
}

func (p *testBinaries) Fingerprint(except string) (string, error) {
	options := fmt.Sprint(p.skipTests, p.TestArgs)
	if p.Host.Module.Ref != "" {
		return options + p.Host.Module.Revision, nil // The binaries of a commit can contain the path of a temporary folder.
	}
	files, err := p.Host.FilesDigest(except)
	return options + p.Subject.SHA256 + files, err
}

// Check runs the tests of both sides, and refuses a test that fails on the candidate alone.
func (p *testBinaries) Check(ctx context.Context, other Program) (*evidence.Tests, error) {
	if p.skipTests {
		return nil, nil
	}
	// One side runs after the other, as tests may use a fixed port or file.
	reference := other.(*testBinaries)
	if err := cmp.Or(reference.test(ctx), p.test(ctx)); err != nil {
		return nil, err
	}
	outcome := &evidence.Tests{}
	for _, path := range slices.Sorted(maps.Keys(p.tests)) {
		onReference := cmp.Or(reference.tests[path], &worker.TestRun{}).Failed // The package can be new.
		for _, test := range p.tests[path].Failed {
			if !slices.Contains(onReference, test) {
				return nil, fmt.Errorf("%s of %s fails on the candidate alone, so its benchmarks may not do the same work; "+
					"mend it, or pass --skip-tests:%s", test, path, p.tests[path].OutputOf(test))
			}
		}
		for _, test := range onReference {
			outcome.FailOnReference = append(outcome.FailOnReference, path+" "+test)
		}
	}
	return outcome, nil
}

// test runs the tests of all packages. Later calls do nothing.
func (p *testBinaries) test(ctx context.Context) error {
	if p.tests != nil {
		return nil
	}
	p.workspace.Meter.Phase("running the tests of the "+string(p.Side), 0)
	tests := map[string]*worker.TestRun{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for path, binary := range p.Subject.Packages {
		run := new(worker.TestRun)
		tests[path] = run
		group.Go(func() (err error) {
			*run, err = binary.Test(ctx)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	p.tests = tests
	return nil
}
