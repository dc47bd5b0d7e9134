//go:build unix

package e2e

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
)

const leaksOnly = "compare --metrics leaked_objects,leaked_bytes "

func TestPlantedLeaks(t *testing.T) {
	t.Parallel()
	// This script's unit is one Load too, at a tenth of the cost of compile_execute's.
	load := script(t, "load.lua", "return function() loadstring('') end")
	for name, c := range map[string]struct {
		workload       string
		objects, bytes evidence.Status
	}{
		"keeps-4KiB-in-256":  {"compile_execute", evidence.Pass, evidence.Regression},
		"keeps-1KiB-in-1024": {"load", evidence.Pass, evidence.Regression},
		"keeps-prototypes":   {"load", evidence.Regression, evidence.Regression},
		"growing-slice":      {"load", evidence.Pass, evidence.Regression},
		"pool":               {"compile_execute", evidence.Pass, evidence.Pass},
		"bounded-cache":      {"load", evidence.Pass, evidence.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := withPlant(t, name, leaksOnly+"--leak-time 50s --suite core --format json --filter ^"+c.workload+"$ --script", load).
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
	causes := decode[verdict](withPlant(t, "tiny-allocations",
		"compare --metrics allocs --max-allocs-ratio 1.01 --filter ^compile_execute$ --format json").exits(1)).Causes
	if len(causes) != 1 || causes[0].Function != "lua.(*LState).Load" ||
		math.Abs(causes[0].Cost.Candidate-causes[0].Cost.Reference-80) > 2 {
		t.Errorf("causes: %+v", causes)
	}
}
