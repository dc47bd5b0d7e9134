package catalog

import (
	"math"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/workload"
)

// A Recipe says how a workload is measured in a comparison, whatever else is selected.
type Recipe struct {
	// Sample is the length of a short sample on the faster side. It is extended if LeastUnits do not fit.
	Sample     time.Duration
	LeastUnits int
	// Pairs is the minimum number of short pairs in a run that judges times. With 0, the gate's rule sets it.
	Pairs int
	// Long is the length of a long sample, or 0 for a workload that has none.
	Long time.Duration
	// Shared is set if one process may take the short samples of many workloads. Their CPU time excludes start-up.
	Shared bool
	// Staggered is set if the short pairs start at different points of the collector's cycle.
	Staggered bool
	// GoCode is set for the user's Go code, which may sleep, wait on timers, and use any number of cores.
	GoCode bool
	// EveryCore is set if the worker gets all cores, and the workload means nothing on one.
	EveryCore bool
	// Brief is set for one of the many small workloads, which `measure` and a coverage build give less time.
	Brief bool
	// Skippable is set if the workload is skipped when the reference gets it wrong, as an old engine may.
	Skippable bool
	// LeakShare is the fraction of --leak-time that the first, screening leak count may take.
	LeakShare float64

	// Processes is how many processes `measure` starts, each for one sample. With 0, one process runs many batches.
	Processes int
	// A sample's units are a multiple of Step. MaxUnits is the maximum number of units in a batch.
	Step, MaxUnits int
	// Guess is about how many units fill a short sample, or 0 if that is not known.
	Guess int
}

// FullLength is the length of a long sample of a script or a Go benchmark. It is go test's default benchtime.
const FullLength = time.Second

// scaleOneTime is about how long an entry's Units take.
const scaleOneTime = 80 * time.Millisecond

// Much of a pair's noise comes with the process, so many short samples give a better ratio than few long ones.
var (
	coreRecipe = Recipe{Sample: 10 * time.Millisecond, LeastUnits: 16, Pairs: 30, Long: 180 * time.Millisecond, LeakShare: 1}
	// The host and language suites have many workloads, so their samples are shorter and share processes.
	hostRecipe = Recipe{
		Sample: 2 * time.Millisecond, LeastUnits: 5, Long: 30 * time.Millisecond, Shared: true, Staggered: true, LeakShare: 1,
	}
	languageRecipe = Recipe{
		Sample: 2 * time.Millisecond, LeastUnits: 5, Long: 20 * time.Millisecond, Shared: true, Staggered: true, Brief: true, LeakShare: 1,
	}
	// retainedRecipe is short because collecting and verifying the retained values take as long as the sample.
	retainedRecipe  = Recipe{Sample: 4 * time.Millisecond, Processes: 5}
	scriptRecipe    = Recipe{Sample: 10 * time.Millisecond, LeastUnits: 16, Pairs: 30, Long: FullLength, Staggered: true, LeakShare: 1}
	benchmarkRecipe = Recipe{
		Sample: 10 * time.Millisecond, LeastUnits: 16, Pairs: 20, Long: FullLength, Staggered: true, GoCode: true,
		LeakShare: 0.025, Processes: 30,
	}

	// A parallel workload runs its units in rounds of three.
	parallelRecipe = Recipe{
		Sample: 3 * time.Millisecond, LeastUnits: 9, Step: 3, Long: 20 * time.Millisecond,
		Shared: true, EveryCore: true, Brief: true,
	}
	largeHeapRecipe = Recipe{Sample: 10 * time.Millisecond, Long: 200 * time.Millisecond, Processes: 3}

	recipesOfSuites = map[string]Recipe{Core: coreRecipe, Host: hostRecipe, Language: languageRecipe, Server: hostRecipe}
	recipesOfKinds  = map[workload.Kind]Recipe{
		workload.Retained: retainedRecipe, workload.Process: retainedRecipe, workload.ColdStart: {Processes: 15},
		workload.Script: scriptRecipe, workload.Benchmark: benchmarkRecipe,
		workload.Parallel: parallelRecipe, workload.LargeHeap: largeHeapRecipe,
	}
)

// RecipeOf is the recipe of a workload's kind, or else of its suite.
func RecipeOf(w workload.Workload) Recipe {
	entry := EntryOf(w)
	r, ok := recipesOfKinds[w.Kind]
	if !ok {
		r = recipesOfSuites[entry.Suite]
	}
	r.Skippable = slices.Contains([]string{Host, Language, Server}, entry.Suite)
	r.Step, r.MaxUnits, r.Guess = max(r.Step, 1), workload.UnitLimit, int(int64(entry.Units)*int64(r.Sample)/int64(scaleOneTime))
	switch w.GCMode {
	case workload.GCEvery64:
		r.Step = 64
	case workload.GCOff, workload.GCRetained: // They hold their memory, which must be bounded on a machine of any speed.
		r.MaxUnits = entry.Units
	}
	return r
}

// Fit rounds a number of units to a multiple of Step. The result is at least 1, and at most the given limit.
func (r Recipe) Fit(units float64, most int) int {
	return min(int(max(1, math.Round(min(units, float64(most))/float64(r.Step))))*r.Step, most)
}
