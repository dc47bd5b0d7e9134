//go:build unix

package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
)

const leaksOnly = "compare --metrics leaked_objects,leaked_bytes "

func TestPlantedLeaks(t *testing.T) {
	t.Parallel()
	// This script's unit is one Load too, at a tenth of the cost of compile_execute's.
	load := script(t, "load.lua", "return function() loadstring('') end")
	for name, c := range map[string]struct {
		workload, code string
		objects, bytes evidence.Status
	}{
		"4 KiB in 256 Loads": {
			"compile_execute", "if plantedSum++; plantedSum%256 == 0 { plantedKeep(4096) }", evidence.Pass, evidence.Regression,
		},
		"1 KiB in 1024 Loads": {"load", "if plantedSum++; plantedSum%1024 == 0 { plantedKeep(1024) }", evidence.Pass, evidence.Regression},
		"kept prototypes":     {"load", "plantedProtos = append(plantedProtos, proto)", evidence.Regression, evidence.Regression},
		"growing slice":       {"load", "plantedBytes = append(plantedBytes, 1)", evidence.Pass, evidence.Regression},
		"pool":                {"compile_execute", "plantedPool.Put(proto.Code)", evidence.Pass, evidence.Pass},
		"bounded cache": {
			"load", "plantedSum++; plantedCache[plantedSum%1000] = &FunctionProto{SourceName: name}", evidence.Pass, evidence.Pass,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := embedbench(t, leaksOnly+"--leak-time 50s --suite core --format json --filter ^"+c.workload+"$ --script", load,
				"--candidate", newFork(t).inLoad(c.code).dir).
				has(c.objects, c.workload+":leaked_objects").has(c.bytes, c.workload+":leaked_bytes")
			causes := decode[verdict](o).Causes
			unplaced := func(c evidence.Cause) bool {
				return !strings.HasSuffix(c.File, ".go") && !strings.HasSuffix(c.File, ".y") || c.Bytes == 0
			}
			if (len(causes) > 0) != (c.bytes == evidence.Regression) || len(causes) > 3 || slices.ContainsFunc(causes, unplaced) {
				t.Errorf("causes: %+v", causes)
			}
		})
	}
}

func TestExplainAcrossARenamedModule(t *testing.T) {
	t.Parallel()
	f, out := newFork(t).slowCallbacks().allocatingCallbacks().replaceAll(upstream, renamed), filepath.Join(t.TempDir(), "profiles")
	first := map[metric.Metric]evidence.Cause{}
	for _, c := range slices.Backward(decode[verdict](embedbench(t,
		"explain lua_to_go --cpu-time 400ms --format json --candidate", f.dir, "--out", out).exits(0)).Causes) {
		first[c.Metric] = c
	}
	// Had the names not matched, functions with the reference's one allocation would count as new too.
	if allocs := first[metric.Allocs]; first[metric.CPU].Function != "lua.plantedSpin" ||
		allocs.Function != "lua.callGFunction" || *allocs.Share > 2.5 {
		t.Errorf("first causes: %+v", first)
	}
	execute(t, out, nil, "go", "tool", "pprof", "-top", "-nodecount=1", "-diff_base", "reference.cpu.pprof", "candidate.cpu.pprof").
		exits(0).says("plantedSpin")
	embedbench(t, "explain retained_repeated_records --cpu-time 100ms --candidate", newFork(t).fatterTables().dir).
		exits(0).says("Extra bytes retained per unit", "lua.newLTable table.go:")
}

func TestTinyAllocationsAreCountedInFull(t *testing.T) {
	t.Parallel()
	f := newFork(t).inLoad("for range 80 { plantedTiny = new(uint64) }")
	causes := decode[verdict](embedbench(t,
		"compare --metrics allocs --max-allocs-ratio 1.01 --filter ^compile_execute$ --format json --candidate", f.dir).exits(1)).Causes
	if len(causes) != 1 || causes[0].Function != "lua.(*LState).Load" ||
		math.Abs(causes[0].Cost.Candidate-causes[0].Cost.Reference-80) > 2 {
		t.Errorf("causes: %+v", causes)
	}
}

// history makes 32 commits after a good one. Each changes the engine, the one at
// broken does not build, and plant is applied from the one at guilty.
func (f fork) history(broken, guilty int, plant func(fork) fork) (commits []string) {
	for i := range 33 {
		f.add("revision.go", fmt.Sprintf("package lua\n\nconst Revision = %d\n", i))
		switch i {
		case broken:
			f.add("revision.go", "package lua\n\nconst Revision = missing\n")
		case guilty:
			plant(f)
		}
		commits = append(commits, f.commit(fmt.Sprint("change ", i)))
	}
	return commits
}

func TestBisect(t *testing.T) {
	t.Parallel()
	f := newFork(t)
	commits := f.history(16, 21, fork.allocatingCallbacks)
	defer f.untouched()()
	bisect := func(good, bad string) result {
		return embedbench(t, "bisect lua_to_go --metrics allocs --format json --repo", f.dir, "--good", good, "--bad", bad)
	}
	search := decode[outcome.Search](bisect(commits[0], "main").exits(1))
	skipped := slices.ContainsFunc(search.Steps, func(s outcome.Step) bool { return strings.Contains(s.Skipped, "does not compile") })
	if len(search.Suspects) != 1 || search.Suspects[0].Commit != commits[21] || !skipped || len(search.Steps) > 9 {
		t.Errorf("%+v", search)
	}
	bisect(commits[0], commits[20]).exits(0)
	bisect(commits[0], commits[16]).refuses("--bad", "does not compile")
	bisect("main", commits[0]).refuses("does not come after")
}

func TestBisectReportsARange(t *testing.T) {
	t.Parallel()
	f := newFork(t)
	commits := f.history(1, 2, fork.allocatingCallbacks)
	embedbench(t, "bisect lua_to_go --metrics allocs --repo", f.dir, "--good", commits[0], "--bad", commits[2]).
		exits(3).says("one of 2", commits[1][:12]+" change 1 skipped", commits[2][:12]+" change 2 regression")
}
