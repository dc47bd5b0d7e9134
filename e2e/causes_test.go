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
	// The plants are in LState.Load, and this script's unit is the cheapest call of that.
	load := script(t, "load.lua", "return function() loadstring('') end")
	for name, c := range map[string]struct {
		objects, bytes evidence.Status
	}{
		"keeps-4KiB-in-256":  {evidence.Pass, evidence.Regression},
		"keeps-1KiB-in-1024": {evidence.Pass, evidence.Regression},
		"keeps-prototypes":   {evidence.Regression, evidence.Regression},
		"growing-slice":      {evidence.Pass, evidence.Regression},
		"pool":               {evidence.Pass, evidence.Pass},
		"bounded-cache":      {evidence.Pass, evidence.Pass},
		"large-cache":        {evidence.Pass, evidence.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := withPlant(t, name, leaksOnly+"--leak-time 50s --format json --filter ^load$ --script", load).
				has(c.objects, "load:leaked_objects").has(c.bytes, "load:leaked_bytes")
			if cell := o.cell("load:leaked_bytes"); name == "large-cache" && (cell.Held == nil || *cell.Held < 8<<20) {
				t.Errorf("the cache's memory is not shown: %+v", cell)
			}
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
	o := withPlant(t, "fatter-states", "explain retained_states_minimal --cpu-time 100ms --overwrite --out", out).exits(0).
		says("Extra bytes retained per unit", "lua.plantedKeep planted.go:", "set-up: lua.plantedSpin planted.go:")
	execute(t, out, nil, "go", "tool", "pprof", "-top", "-sample_index=inuse_space", "candidate.peak.pprof").exits(0).says("plantedKeep")
	_, peak, _ := strings.Cut(o.stdout, "Extra peak resident memory\n")
	if !strings.Contains(peak, "lua.plantedKeep planted.go:") {
		t.Errorf("no cause of the peak in:\n%s", o.stdout)
	}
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
