package plan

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
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
)

const explainedFunctions = 8

// Profiling is the plan of `explain`.
type Profiling struct {
	// Engines are those of a Comparison.
	Engines side.Pair[string]
	// Selection names one workload.
	Selection catalog.Selection
	// CPUTime is the length of the slower side's CPU profiles, in all.
	CPUTime time.Duration
	// Benchtime is that of a Comparison.
	Benchtime evidence.Benchtime
	// Out, if set, is the folder for the profiles.
	Out       string
	Overwrite bool
}

func (p Profiling) makeOut() error {
	if p.Out == "" {
		return nil
	}
	for _, of := range side.Both {
		for _, kind := range []string{"cpu", "heap"} {
			path := outcome.ProfilePath(p.Out, of, kind)
			if _, err := os.Stat(path); err == nil && !p.Overwrite {
				return fmt.Errorf("%s exists; pass --overwrite to replace it, or choose another --out", path)
			}
		}
	}
	return os.MkdirAll(p.Out, 0o755)
}

// comparison is a quick one, which shows whether a cost comes only with age.
func (p Profiling) comparison() Comparison {
	return Comparison{
		Selection: p.Selection, Gates: gate.Defaults(metric.Ratios()), Benchtime: p.Benchtime, MaxTime: time.Nanosecond,
		IgnoreScriptOutput: true,
	}
}

// seriesToProfile has a workload's long samples if they alone show a cost in one of some metrics, and else its own.
func seriesToProfile(result *gate.Result, of func(metric.Spec) bool) *evidence.Series {
	if late := result.Where(func(c evidence.Cell) bool { return c.Mark == evidence.Late && of(*c.Metric.Spec()) }); len(late) > 0 {
		return result.SeriesOf(late[0])
	}
	return result.Series[0]
}

// Explain profiles both sides on equal work.
func (w *Workspace) Explain(ctx context.Context, p Profiling) (*outcome.Explanation, error) {
	w.Config = &config.File{Path: w.Config.Path, Exists: w.Config.Exists} // An accepted cost is still to be explained.
	var quick checkedComparison
	both, err := w.buildAndSelect(ctx, p.Engines, &p.Selection, func() (err error) {
		if quick, err = w.checked(p.comparison(), false); err != nil {
			return err
		}
		return p.makeOut()
	})
	if err != nil {
		return nil, err
	}
	quick.forProfiles, quick.shortPairs = true, gate.MinPairs
	result, err := w.compareAll(ctx, quick, both)
	if err != nil {
		return nil, err
	}
	policy, sized := result.Policy, result.Series[0]
	timed := seriesToProfile(result, func(s metric.Spec) bool { return s.Name.IsTime() })
	pairs, cpu, err := w.profileCPU(ctx, &policy, w.linker(both, policy.Workloads), timed, p.CPUTime)
	if err != nil {
		return nil, err
	}
	heaps, err := w.profileHeap(ctx, &policy, seriesToProfile(result, func(s metric.Spec) bool { return s.FromHeap }))
	if err != nil {
		return nil, err
	}

	low, high := stats.MeanRatioBounds(cpu.Candidate, cpu.Reference, gate.Alpha)
	if timed.IsLong() {
		low, high = gate.LongTimeBounds(cpu)
	}
	e := &outcome.Explanation{
		Policy: policy, Workload: sized.Name, Out: p.Out, Causes: []evidence.Cause{}, Savings: []evidence.Cause{},
		CPURatio: stats.MeanRatio(cpu.Candidate, cpu.Reference), CPUShown: low > 1, CPUSaved: high < 1,
		Late: append([]evidence.Cell{}, result.Marked(evidence.Late)...),
	}
	if e.CPUShown {
		e.Causes = append(e.Causes, cause.Extra(sized.Name, metric.CPU, pairs, e.CPURatio-1, explainedFunctions)...)
	}
	if e.CPUSaved {
		e.Savings = append(e.Savings, cause.Saved(sized.Name, metric.CPU, pairs, 1-e.CPURatio, explainedFunctions)...)
	}
	for _, m := range metric.Where(func(s metric.Spec) bool { return s.FromHeap }) {
		// Repeated units keep next to nothing, so a thread that the runtime happened to start would stand out.
		isChance := func(c evidence.Cause) bool {
			return m == metric.Retained && sized.Kind.Repeats() && (c.File == "" || sized.Kind == evidence.Benchmark)
		}
		savings := cause.Saved(sized.Name, m, []side.Pair[cause.Profile]{heaps}, math.Inf(1), explainedFunctions)
		e.Causes = append(e.Causes, slices.DeleteFunc(heapCauses(sized.Name, m, heaps, explainedFunctions), isChance)...)
		e.Savings = append(e.Savings, slices.DeleteFunc(savings, isChance)...)
	}
	if p.Out != "" {
		err = errors.Join(saveProfiles(p.Out, "cpu", pairs...), saveProfiles(p.Out, "heap", heaps))
	}
	return e, err
}

// saveProfiles writes one file for each side.
func saveProfiles(dir, kind string, pairs ...side.Pair[cause.Profile]) error {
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
