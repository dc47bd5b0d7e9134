package gate_test

import (
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
)

type leakSet = side.Pair[int64]

// leakRun has a set of leak samples of 100 units for each of sets. The first set has the reference too if bothScreened is set.
func leakRun(bothScreened bool, sets []leakSet) *synthetic.Run {
	run := synthetic.New(evidence.Sequential, synthetic.Named("script"))
	run.Policy.Gates.Leaks = synthetic.LeakLimits()
	for i, kept := range sets {
		for sample := range 2 * evidence.LeakSamples {
			of := side.Both[sample%2]
			// One wild sample in three must not decide.
			amount := kept.Of(of) + map[int]int64{0: 1e6}[sample]
			if of == side.Candidate || i == 1 || bothScreened {
				run.More = append(run.More, evidence.LeakSample{
					Workload: "script", Side: of, Confirming: i == 1, Units: 100,
					Objects: amount, Bytes: amount, Goroutines: amount,
				})
			}
		}
	}
	return run
}

func TestLeakGate(t *testing.T) {
	// 100 units allow 16 + 50 objects, 1024 + 50 bytes and 2 goroutines. Screening passes only 64 + 50 bytes, and no goroutine.
	for m, limits := range map[metric.Metric][2]int64{
		metric.LeakedObjects: {66, 66}, metric.LeakedBytes: {114, 1074}, metric.LeakedGoroutines: {0, 2},
	} {
		first, over, shared := limits[0], leakSet{Candidate: limits[1] + 1}, leakSet{Candidate: 9000, Reference: 9000}
		for name, c := range map[string]struct {
			sets   []leakSet
			status evidence.Status
			mark   evidence.Mark
		}{
			"at the first limit":    {[]leakSet{{Candidate: first}}, evidence.Pass, ""},
			"at the limit":          {[]leakSet{over, {Candidate: limits[1]}}, evidence.Pass, ""},
			"over, and confirmed":   {[]leakSet{over, over}, evidence.Regression, ""},
			"over, not confirmed":   {[]leakSet{{Candidate: first + 1}}, evidence.Inconclusive, ""},
			"a cache that fills up": {[]leakSet{over, {}}, evidence.Pass, ""},
			"on both sides":         {[]leakSet{shared, shared}, evidence.Pass, evidence.SharedLeak},
			"the reference frees":   {[]leakSet{over, {Reference: -9000}}, evidence.Pass, ""},
			"too slow to count":     {nil, evidence.Inconclusive, evidence.TooSlow},
		} {
			for _, bothScreened := range []bool{false, true} {
				if cell := cellOf(leakRun(bothScreened, c.sets).Judge(t), m); cell.Status != c.status || cell.Mark != c.mark {
					t.Errorf("%s, %s, both screened %t: %s, marked %q", m, name, bothScreened, cell.Status, cell.Mark)
				}
			}
		}
	}
}

// The counts are those of a map that has split a few more of its tables in some processes than in others.
func TestSharedLeakThatGrowsInSteps(t *testing.T) {
	type counts = side.Pair[[]int64]
	for name, c := range map[string]struct {
		counts counts
		status evidence.Status
	}{
		"the same leak":     {counts{Candidate: []int64{24200, 24200, 24500}, Reference: []int64{23400, 23400, 23100}}, evidence.Pass},
		"nothing but a map": {counts{Candidate: []int64{2400, 3600, 3600}, Reference: []int64{1800, 1800, 2400}}, evidence.Pass},
		"a fifth more":      {counts{Candidate: []int64{28100, 28400, 28100}, Reference: []int64{23400, 23400, 24200}}, evidence.Regression},
	} {
		run := leakRun(false, []leakSet{{Candidate: 9000}})
		for _, of := range side.Both {
			for _, kept := range c.counts.Of(of) {
				run.More = append(run.More, evidence.LeakSample{
					Workload: "script", Side: of, Confirming: true, Units: 100, Bytes: kept,
				})
			}
		}
		if cell := cellOf(run.Judge(t), metric.LeakedBytes); cell.Status != c.status {
			t.Errorf("%s: %s", name, cell.Status)
		}
	}
}

func TestCacheHidesNoLeak(t *testing.T) {
	for name, c := range map[string]struct {
		early, late []int64
		status      evidence.Status
	}{
		"a full cache":                  {[]int64{0, 9000, 10_000}, []int64{10_000, 10_000}, evidence.Pass},
		"its peak was missed":           {[]int64{0, 9000, 500}, []int64{10_000, 10_500}, evidence.Pass},
		"a leak beside it":              {[]int64{0, 9000, 11_000}, []int64{12_000, 12_100}, evidence.Regression},
		"this process lacks the growth": {[]int64{0, 0, 0}, []int64{0, 0}, evidence.Regression},
	} {
		readings := func(objects []int64) (all []metric.Leftovers) {
			for _, count := range objects {
				all = append(all, metric.Leftovers{Objects: count})
			}
			return all
		}
		run := leakRun(false, []leakSet{{Candidate: 1000}, {Candidate: 1000}})
		run.More = append(run.More, evidence.CacheSample{
			Workload: "script", Side: side.Candidate, Units: 1000, Early: readings(c.early), Late: readings(c.late),
		})
		result := run.Judge(t)
		if cell := cellOf(result, metric.LeakedObjects); cell.Status != c.status {
			t.Errorf("%s: %s", name, cell.Status)
		}
		if cell := cellOf(result, metric.LeakedGoroutines); cell.Status != evidence.Regression {
			t.Errorf("%s: leaked goroutines are %s", name, cell.Status)
		}
	}
}

func TestUnmeasuredAmountsAreNil(t *testing.T) {
	screened := leakRun(false, []leakSet{{}}).Judge(t)
	if c := cellOf(screened, metric.LeakedBytes); c.Candidate == nil || c.Reference != nil {
		t.Errorf("the candidate alone was screened: %+v", c)
	}
	if c := cellOf(leakRun(false, nil).Judge(t), metric.LeakedBytes); c.Candidate != nil || c.Reference != nil {
		t.Errorf("too slow: %+v", c)
	}
	run := synthetic.New(evidence.Absolute, synthetic.Named("script"))
	run.Policy.Gates.Budget = []evidence.Allowance{{Workload: "other", Metric: metric.Bytes, Baseline: 1, Budget: 2}}
	if c := run.Judge(t).Cells[0]; c.Candidate != nil || c.Mark != evidence.Unmeasured {
		t.Errorf("not measured: %+v", c)
	}
}

func TestClaimNeedsTheLeakCell(t *testing.T) {
	p := leakRun(false, nil).Policy
	p.Gates.Expected = []evidence.Override{{Workload: "script", Metric: metric.LeakedBytes, Ceiling: 0.1}}
	if err := gate.CheckGates(p.Gates, p.Workloads); err != nil {
		t.Error(err)
	}
	p.Gates.Leaks = nil
	if err := gate.CheckGates(p.Gates, p.Workloads); err == nil {
		t.Error("a claim was taken with the leak gate off")
	}
}
