// Package explain finds the functions in which the candidate spends more, or less, on one workload.
package explain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/cause"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/profiling"
	"github.com/embedbench/embedbench/internal/program"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/workload"
)

const explainedFunctions = 8

// Options say how long to profile, and where to save the profiles.
type Options struct {
	// CPUTime is the total length of the slower side's CPU profiles.
	CPUTime time.Duration
	// Out is a folder, or empty to save none.
	Out string
}

func makeOut(dir string, overwrite bool) error {
	if dir == "" {
		return nil
	}
	for _, of := range side.Both {
		for _, kind := range []string{"cpu", "heap", "peak"} {
			path := outcome.ProfilePath(dir, of, kind)
			if _, err := os.Stat(path); err == nil && !overwrite {
				return fmt.Errorf("%s exists; pass --overwrite to replace it, or choose another --out", path)
			}
		}
	}
	return os.MkdirAll(dir, 0o755)
}

// seriesToProfile returns the long samples if only they show a cost in a matching metric, or else the main series.
func seriesToProfile(result *gate.Result, of func(metric.Spec) bool) *evidence.Series {
	if late := result.Where(func(c evidence.Cell) bool { return c.Mark == evidence.Late && of(*c.Metric.Spec()) }); len(late) > 0 {
		return result.SeriesOf(late[0])
	}
	return result.Series[0]
}

// Run profiles both sides on equal work, after a quick comparison that shows whether long samples are needed.
func Run(ctx context.Context, lab *experiment.Lab, r experiment.Request, p Options) (*outcome.Explanation, error) {
	r.Gates, r.QuickPairs, r.IgnoreScriptOutput, r.AllowOverruns = gate.Defaults(metric.Ratios()), gate.MinPairs, true, true
	both, spec, err := r.Prepare(ctx, lab.Sides(ctx, r.Builder, r.Versions, side.Both[:]...))
	if err == nil {
		err = makeOut(p.Out, r.Output.Overwrite)
	}
	if err != nil {
		return nil, err
	}
	result, err := lab.RunAll(ctx, both, spec)
	if err != nil {
		return nil, err
	}
	policy, sized := result.Policy, result.Series[0]
	profiler := profiling.Profiler{Sampler: lab.SamplerFor(program.Subjects(both))}
	timed := seriesToProfile(result, func(s metric.Spec) bool { return s.Name.IsTime() })
	link := lab.Linker(both, policy.Workloads)
	profiles, err := profiler.CPU(ctx, link, &policy, timed, p.CPUTime, profiling.ExtraSetUp(timed))
	if err != nil {
		return nil, err
	}
	heaps, err := profiler.Heap(ctx, &policy, seriesToProfile(result, func(s metric.Spec) bool { return s.FromHeap }))
	if err != nil {
		return nil, err
	}
	pairs := profiles.Processes
	ratio, low, high := cpuRatio(pairs, timed)
	if low <= 1 { // Set-up must not hide a difference in the units.
		pairs = profiles.Intervals
		ratio, low, high = cpuRatio(pairs, timed)
	}
	e := &outcome.Explanation{
		Policy: policy, Workload: sized.Name, Out: p.Out, Causes: []evidence.Cause{}, Savings: []evidence.Cause{},
		CPURatio: ratio, CPUShown: low > 1, CPUSaved: high < 1,
		Late: append([]evidence.Cell{}, result.Marked(evidence.Late)...),
	}
	if e.CPUShown {
		e.Causes = append(e.Causes, cause.Extra(sized.Name, metric.CPU, pairs, e.CPURatio-1, explainedFunctions)...)
	}
	if e.CPUSaved {
		e.Savings = append(e.Savings, cause.Saved(sized.Name, metric.CPU, pairs, 1-e.CPURatio, explainedFunctions)...)
	}
	for _, m := range metric.Where(func(s metric.Spec) bool { return s.FromHeap }) {
		isNoise := func(c evidence.Cause) bool { return keptByChance(c, sized.Workload, heaps.Candidate.Units) }
		savings := cause.Saved(sized.Name, m, []side.Pair[cause.Profile]{heaps}, math.Inf(1), explainedFunctions)
		causes := cause.Extra(sized.Name, m, []side.Pair[cause.Profile]{heaps}, math.Inf(1), explainedFunctions)
		e.Causes = append(e.Causes, slices.DeleteFunc(causes, isNoise)...)
		e.Savings = append(e.Savings, slices.DeleteFunc(savings, isNoise)...)
	}
	for _, cell := range result.Where(hasHigherPeak) {
		peaks, err := profiler.Peak(ctx, &policy, result.SeriesOf(cell))
		if err != nil {
			return nil, err
		}
		e.Causes = append(e.Causes, cause.Peak(cell, peaks, explainedFunctions)...)
		whole := side.Map(peaks.Whole, func(process cause.Process) cause.Profile { return process.Profile })
		if err := saveProfiles(p.Out, "peak", whole); err != nil {
			return nil, err
		}
	}
	return e, errors.Join(saveProfiles(p.Out, "cpu", pairs...), saveProfiles(p.Out, "heap", heaps))
}

// cpuRatio is the ratio of the profiles' CPU times, with its bounds.
func cpuRatio(pairs []side.Pair[cause.Profile], series *evidence.Series) (ratio, low, high float64) {
	var cpu side.Pair[[]float64]
	for _, pair := range pairs {
		cpu.Candidate = append(cpu.Candidate, pair.Candidate.CPUTime)
		cpu.Reference = append(cpu.Reference, pair.Reference.CPUTime)
	}
	low, high = stats.MeanRatioBounds(cpu.Candidate, cpu.Reference, gate.Alpha)
	if series.IsLong() {
		low, high = gate.LongTimeBounds(cpu)
	}
	return stats.MeanRatio(cpu.Candidate, cpu.Reference), low, high
}

// hasHigherPeak reports whether a cell shows that the candidate's peak_rss is higher, by enough to have a cause.
func hasHigherPeak(c evidence.Cell) bool {
	const leastRatio = 1.05
	shown := c.Status == evidence.Regression || c.Low != nil && *c.Low > leastRatio
	return c.Metric == metric.PeakRSS && c.Mark != evidence.OutOfTime && shown
}

// keptByChance reports whether a cause is memory that repeating units kept only once, such as a new thread or a pooled buffer.
// That is anything outside the engine, or within what the leak gate allows for a sample.
func keptByChance(c evidence.Cause, w workload.Workload, units float64) bool {
	small := math.Abs(c.Cost.Candidate-c.Cost.Reference)*units <= metric.LeakedBytes.Spec().Leak.Default.Allowance
	return c.Metric == metric.Retained && w.Kind.Spec().Repeats && (small || c.File == "" || catalog.RecipeOf(w).GoCode)
}

// saveProfiles writes one file for each side, unless dir is empty.
func saveProfiles(dir, kind string, pairs ...side.Pair[cause.Profile]) error {
	if dir == "" {
		return nil
	}
	for _, of := range side.Both {
		var profiles []cause.Profile
		for _, pair := range pairs {
			profiles = append(profiles, pair.Of(of))
		}
		merged, err := cause.Merge(profiles)
		if err != nil {
			return err
		}
		file, err := os.Create(outcome.ProfilePath(dir, of, kind))
		if err != nil {
			return err
		}
		if err := errors.Join(merged.Write(file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
