package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// Benchmarks is the Builder of the test binaries of a host module, whose Go benchmarks are the workloads.
type Benchmarks struct {
	// Packages and Pattern select the benchmarks, like the package arguments and -bench flag of go test.
	Packages []string
	Pattern  string
	// Host is the folder or DIR@REF to use where Version.Host is empty. Empty means the current folder.
	Host string
	// HostGiven is set if Host is from the command line, and not from the settings file.
	HostGiven bool
	// TestArgs are passed to the test binaries whenever they run.
	TestArgs []string
	// SkipTests skips the packages' tests, which otherwise check that both sides behave the same.
	SkipTests bool
}

// Read finds the host's packages. A side that names no engine keeps the one in its host's go.mod.
func (b Benchmarks) Read(ctx context.Context, w *Workspace, of side.Side, v Version) (Program, error) {
	p, err := w.newInfo(ctx, of, v)
	if err == nil && v.Engine != "" {
		err = w.readEngine(ctx, p, "")
	}
	if err != nil {
		return nil, err
	}
	host := cmp.Or(v.Host, b.Host, ".")
	source, err := engine.OpenHost(ctx, host, filepath.Join(w.checkoutFolder(p, host), "host"))
	if err != nil {
		return nil, fmt.Errorf("the %s's host: %w", of, err)
	}
	tool, err := build.NewToolchain(ctx, w.tool, append([]string{"go=" + w.tool.OtherGoFor(ctx, source.Path)}, v.Build...), w.Dir)
	if err != nil {
		return nil, err
	}
	p.Host, err = build.PrepareHost(ctx, tool, build.HostRequest{
		Source: source, Patterns: b.Packages, TestArgs: b.TestArgs, Engine: p.Engine, Side: of, Dir: filepath.Join(p.Dir, "build"),
	})
	if err != nil {
		return nil, err
	}
	p.Engine, p.Settings, p.TestArgs = p.Host.Engine, tool.Settings, b.TestArgs
	return &testBinaries{Info: p, workspace: w, skipTests: b.SkipTests}, nil
}

// IsHost is true for a repository that holds no engine.
func (b Benchmarks) IsHost(ctx context.Context, repo string) (bool, error) {
	source, err := engine.Open(ctx, repo)
	if err != nil && !errors.Is(err, engine.ErrNoEngine) {
		return false, err
	} else if err == nil && slices.ContainsFunc(slices.Collect(maps.Values(source.Modules[0].Files)), engine.DeclaresState) {
		return false, nil
	}
	repoFolder, _ := os.Stat(repo)
	if hostFolder, _ := os.Stat(b.Host); b.HostGiven && !os.SameFile(hostFolder, repoFolder) {
		return true, fmt.Errorf("--repo %s holds no engine, so its commits are the host, and --host would do nothing; "+
			"drop --host, or name the engine's folder with --repo", repo)
	}
	return true, nil
}

// Select lists the benchmarks that either side has.
func (b Benchmarks) Select(ctx context.Context, selection catalog.Selection, built Sides) (catalog.Selected, error) {
	programs, err := built()
	list, pattern := benchmarkList{places: map[string]int{}, absent: map[string]string{}}, cmp.Or(b.Pattern, ".")
	baseline := cmp.Or(programs.Reference, programs.Candidate)
	for _, p := range []Program{programs.Reference, programs.Candidate} {
		if p != nil && err == nil {
			err = list.addAll(ctx, p.(*testBinaries), pattern, p == baseline)
		}
	}
	if err != nil {
		return catalog.Selected{}, err
	} else if len(list.workloads) == 0 {
		return catalog.Selected{}, fmt.Errorf("the packages %q have no benchmark that matches --bench %q; "+
			"`go test -list Benchmark` shows what they have", b.Packages, pattern)
	}
	baseline.About().Subject.AbsentBenchmarks = list.absent
	return selection.Among(list.workloads)
}

type benchmarkList struct {
	workloads []workload.Workload
	// places has the index of each workload, by its name.
	places map[string]int
	// absent has the benchmarks that the baseline lacks or skips, with the reason. They have nothing to be judged against.
	absent map[string]string
}

// addAll runs each benchmark of a side once, as nothing else tells which sub-benchmarks there are.
func (l *benchmarkList) addAll(ctx context.Context, p *testBinaries, pattern string, isBaseline bool) error {
	p.workspace.Meter.Phase("listing benchmarks", 0)
	for _, path := range slices.Sorted(maps.Keys(p.Subject.Packages)) {
		if !p.Subject.Packages[path].HasBenchmarks {
			continue
		}
		replies, err := p.workspace.limits.Run(ctx, worker.Ring{
			Workload: workload.Workload{Name: "listing the benchmarks of " + path, Package: path, Base: pattern},
			Calls:    []worker.Call{{Binary: p.Subject.Binary, Request: worker.Request{Mode: worker.List}}},
		})
		if err != nil {
			return err
		}
		var earlier []workload.EarlierBenchmark
		for _, benchmark := range replies[0].Benchmarks {
			w := catalog.Benchmark(p.Host.Module.Module, path, benchmark.Name, len(l.workloads))
			at, listed := l.places[w.Name]
			if isBaseline && benchmark.Skipped {
				l.absent[w.Name] = "it skips on the " + string(p.Side)
			} else if !isBaseline && !listed {
				l.absent[w.Name] = "the reference has no such benchmark"
			}
			if benchmark.Failed && l.absent[w.Name] != "" {
				return fmt.Errorf("%s fails on the %s; `go test -bench` shows why", w.Name, p.Side)
			} else if listed {
				l.workloads[at].Parallel = l.workloads[at].Parallel || benchmark.Parallel
				continue
			}
			w.Earlier, w.Parallel = slices.Clip(earlier), benchmark.Parallel
			l.places[w.Name], l.workloads = len(l.workloads), append(l.workloads, w)
			if !benchmark.Skipped && !benchmark.Failed {
				earlier = append(earlier, catalog.AsEarlier(benchmark.Name, benchmark.Took))
			}
		}
	}
	return nil
}
