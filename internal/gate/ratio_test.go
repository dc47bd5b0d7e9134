package gate_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/embedbench/embedbench/internal/audit"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
)

var rules = []evidence.RuleKind{evidence.Sequential, evidence.Fixed}

func cellOf(r *gate.Result, m metric.Metric) evidence.Cell {
	return r.Where(func(c evidence.Cell) bool { return c.Metric == m })[0]
}

func setCeilings(run *synthetic.Run, ceiling float64) {
	for _, m := range metric.Ratios() {
		run.Policy.Gates.Ceilings[m] = ceiling
	}
}

var lockedCells = strings.Fields(`api_unique_record:cpu retained_program_graph:retained retained_wide_numeric_tables:retained
	api_shared_prefix_unique_record:cpu api_shared_prefix_unique_record:wall api_shared_prefix_unique_record:bytes api_shared_prefix_unique_record:allocs
	compile_execute:cpu compile_execute:wall compile_execute:bytes compile_execute:allocs
	api_wide_numeric_scan:cpu api_wide_numeric_scan:wall api_wide_numeric_scan:bytes api_wide_numeric_scan:allocs
	lua_over_go_numeric_table:cpu lua_over_go_numeric_table:wall lua_over_go_numeric_table:bytes lua_over_go_numeric_table:allocs`)

func TestEveryCellAtItsBoundaryUnderEveryFlag(t *testing.T) {
	const at, over = synthetic.Amount * 11 / 10, synthetic.Amount*11/10 + 1
	const pass, fail, off = evidence.Pass, evidence.Regression, evidence.Descriptive
	for _, w := range catalog.InSuite(catalog.All) {
		for _, m := range w.Ratios() {
			locked := slices.Contains(lockedCells, w.Name+":"+string(m))
			for _, c := range []struct {
				others, own  float64
				total        int64
				open, locked evidence.Status
			}{
				{1.1, 1.1, at, pass, pass},
				{1.1, 1.1, over, fail, fail},
				{9, 9, at, pass, pass},
				{9, 9, over, pass, fail},
				{1.1, 0, over, off, fail},
				{1.1, 1.05, at, fail, fail},
				{0, 0, over, off, off},
			} {
				want := map[bool]evidence.Status{false: c.open, true: c.locked}[locked]
				for _, rule := range rules {
					run := synthetic.New(rule, w).With(m, c.total)
					setCeilings(run, c.others)
					run.Policy.Gates.Ceilings[m] = c.own
					result := run.Judge(t)
					if cell := cellOf(result, m); cell.Status != want || cell.Locked != locked ||
						(result.Verdict == fail) != (want == fail) {
						t.Errorf("%s:%s, %s, %+v: %s, locked %v, verdict %s", w.Name, m, rule, c, cell.Status, cell.Locked, result.Verdict)
					}
				}
			}
		}
	}
}

func TestZeroBaselines(t *testing.T) {
	for _, c := range []struct {
		name                 string
		candidate, reference int64
		ceiling              float64
		ratio                *float64
		status               evidence.Status
	}{
		{"none on both", 0, 0, 1.1, new(1.0), evidence.Pass},
		{"gone", 0, 500, 1.1, new(0.0), evidence.Pass},
		{"one in every unit", synthetic.Units, 0, 1.1, nil, evidence.Regression},
		{"new under a high ceiling", synthetic.Units, 0, 1000, nil, evidence.Regression},
		{"new with the gate off", synthetic.Units, 0, 0, nil, evidence.Descriptive},
		{"a stray in every sample", 1, 0, 1.1, new(1.0), evidence.Pass},
	} {
		for _, rule := range rules {
			run := synthetic.New(rule, synthetic.Named("go_to_lua"))
			setCeilings(run, c.ceiling)
			run.Edit = func(s *evidence.Sample) {
				s.Allocs = side.Pair[int64]{Candidate: c.candidate, Reference: c.reference}.Of(s.Side)
				s.Bytes = 16 * s.Allocs
			}
			result := run.Judge(t)
			for _, m := range []metric.Metric{metric.Allocs, metric.Bytes} {
				cell := cellOf(result, m)
				if cell.Status != c.status || (cell.Ratio == nil) != (c.ratio == nil) || c.ratio != nil && *cell.Ratio != *c.ratio ||
					cell.FromZero != (c.ratio == nil) {
					t.Errorf("%s, %s: %+v", c.name, rule, cell)
				}
			}
		}
	}
}

func TestIntervalAgreesWithStatus(t *testing.T) {
	synthetic.Check(t, func(t *rapid.T) {
		run := synthetic.New(evidence.Sequential, synthetic.Named("userdata"))
		run.Pairs = rapid.IntRange(15, 60).Draw(t, "pairs")
		centre, spread := rapid.Int64Range(900_000, 1_300_000).Draw(t, "centre"), rapid.Int64Range(0, 200_000).Draw(t, "spread")
		run.Edit = func(s *evidence.Sample) {
			if s.Side == side.Candidate {
				s.WallNS = rapid.Int64Range(centre-spread, centre+spread).Draw(t, "wall")
			}
		}
		c := cellOf(run.Judge(t), metric.Wall)
		if *c.Low > *c.Ratio || *c.Ratio > *c.High ||
			(c.Status == evidence.Pass) != (*c.High <= c.Ceiling) || (c.Status == evidence.Regression) != (*c.Low > c.Ceiling) {
			t.Fatalf("%s with %v in %v to %v", c.Status, *c.Ratio, *c.Low, *c.High)
		}
	})
}

func TestRatioIsOfPairsOrOfMedians(t *testing.T) {
	// The machine slows down as the run goes; only in the middle pair is the candidate worse.
	for rule, want := range map[evidence.RuleKind]float64{evidence.Sequential: 1, evidence.Fixed: 1.0625} {
		run := synthetic.New(rule, synthetic.Named("userdata"))
		run.Edit = func(s *evidence.Sample) {
			if s.WallNS = int64(1000 * s.Round); s.Side == side.Candidate && s.Round == 8 {
				s.WallNS += 500
			}
		}
		if got := *cellOf(run.Judge(t), metric.Wall).Ratio; got != want {
			t.Errorf("%s: ratio %v, want %v", rule, got, want)
		}
	}
}

func TestRealChangesUnderTheCeilingAreMarked(t *testing.T) {
	for total, want := range map[int64]evidence.Mark{1_050_000: evidence.Worse, 900_000: evidence.Better, 1_000_100: ""} {
		c := cellOf(synthetic.New(evidence.Sequential, synthetic.Named("userdata")).With(metric.CPU, total).Judge(t), metric.CPU)
		if c.Mark != want || c.Status != evidence.Pass {
			t.Errorf("total %d: %s, marked %q", total, c.Status, c.Mark)
		}
	}
}

func TestNoiseGuard(t *testing.T) {
	for name, want := range map[string]evidence.Status{
		"state_minimal_gc_churn": evidence.Inconclusive, "go_to_lua": evidence.Inconclusive, "retained_dense_tables": evidence.Pass,
	} {
		for _, noisy := range side.Both {
			run := synthetic.New(evidence.Fixed, synthetic.Named(name))
			run.Policy.Gates.MaxCV = 0.05
			run.Edit = func(s *evidence.Sample) {
				if s.Side == noisy && s.Round == 3 {
					s.CPUNS = 1_300_000
				}
			}
			if result := run.Judge(t); result.Verdict != want || result.Qualified() != (want == evidence.Pass) {
				t.Errorf("%s, noisy %s: %s", name, noisy, result.Verdict)
			}
		}
	}
}

func TestNoisyCellFailsOnlyBeyondItsNoise(t *testing.T) {
	for best, want := range map[int64]evidence.Status{1_000_000: evidence.Inconclusive, 1_200_000: evidence.Regression} {
		run := synthetic.New(evidence.Fixed, synthetic.Named("userdata"))
		run.Policy.Gates.MaxCV = 0.05
		run.Edit = func(s *evidence.Sample) {
			if s.Side == side.Candidate {
				s.WallNS = best + int64(s.Round-1)*50_000
			}
		}
		if got := run.Judge(t).Verdict; got != want {
			t.Errorf("best sample %d: %s", best, got)
		}
	}
}

func TestLeakGateKeepsTheLocksOn(t *testing.T) {
	run := synthetic.New(evidence.Fixed, synthetic.Named("compile_execute")).With(metric.CPU, 2_000_000)
	run.Policy.Gates = evidence.Gates{Leaks: synthetic.LeakLimits()}
	if c := cellOf(run.Judge(t), metric.CPU); c.Status != evidence.Regression {
		t.Errorf("%+v", c)
	}
}

func TestOwnCeilings(t *testing.T) {
	run := synthetic.New(evidence.Sequential, synthetic.Named("state_full"), synthetic.Named("userdata")).With(metric.Bytes, 1_200_000)
	run.Policy.Gates.Overrides = []evidence.Override{{Workload: "state_full", Metric: metric.Bytes, Ceiling: 1.25}}
	if failing := run.Judge(t).With(evidence.Regression); len(failing) != 1 || failing[0].Workload != "userdata" {
		t.Errorf("failing: %+v", failing)
	}
	for override, want := range map[evidence.Override]string{
		{Workload: "compile_execute", Metric: metric.Wall, Ceiling: 1.11}:      "locked",
		{Workload: "compile_execute@small", Metric: metric.Wall, Ceiling: 0}:   "locked",
		{Workload: "compile_execute", Metric: metric.Wall, Ceiling: 1.1}:       "",
		{Workload: "api_unique_record", Metric: metric.Wall, Ceiling: 2}:       "",
		{Workload: "state_ful", Metric: metric.Wall, Ceiling: 2}:               `did you mean "state_full"`,
		{Workload: "retained_dense_tables", Metric: metric.Wall, Ceiling: 1.2}: "unknown ratio metric",
	} {
		err := gate.CheckGates(evidence.Gates{Overrides: []evidence.Override{override}}, catalog.BuiltIn())
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", override, err)
		}
	}
}

func TestWaitingForACoreIsNotWallTime(t *testing.T) {
	run := synthetic.New(evidence.Sequential, synthetic.Named("userdata"))
	run.Edit = func(s *evidence.Sample) {
		if s.Side == side.Candidate {
			s.WallNS, s.WaitNS = 3*synthetic.Amount, 2*synthetic.Amount
		}
	}
	if got := cellOf(run.Judge(t), metric.Wall).Status; got != evidence.Pass {
		t.Error(got)
	}
}

func TestSlowMinorityIsJudgedByTheMean(t *testing.T) {
	for pairs, want := range map[int]evidence.Status{32: evidence.Inconclusive, 200: evidence.Regression} {
		run := synthetic.New(evidence.Sequential, synthetic.Named("userdata"))
		run.Pairs, run.Policy.Rule.Cells = pairs, 100
		run.Edit = func(s *evidence.Sample) {
			if s.Side == side.Candidate && s.Round%4 == 0 {
				s.WallNS *= 3
			}
		}
		if c := cellOf(run.Judge(t), metric.Wall); c.Status != want || *c.Ratio != 1.5 || c.Mark != evidence.Uneven {
			t.Errorf("%d pairs: %s at %v, marked %q", pairs, c.Status, *c.Ratio, c.Mark)
		}
	}
}

func TestOneStallNeitherFailsNorHidesACell(t *testing.T) {
	for name, c := range map[string]struct {
		total   int64
		stalled side.Side
		status  evidence.Status
	}{
		"equal engines": {1_000_000, side.Candidate, evidence.Inconclusive},
		"a regression":  {1_150_000, side.Reference, evidence.Regression},
	} {
		run := synthetic.New(evidence.Sequential, synthetic.Named("userdata")).With(metric.Wall, c.total)
		slow := run.Edit
		run.Pairs, run.Edit = 30, func(s *evidence.Sample) {
			slow(s)
			if s.Side == c.stalled && s.Round == 9 {
				s.WallNS *= 5
			}
		}
		if cell := cellOf(run.Judge(t), metric.Wall); cell.Status != c.status || *cell.Ratio != float64(c.total)/synthetic.Amount {
			t.Errorf("%s: %s at %v", name, cell.Status, *cell.Ratio)
		}
	}
}

func TestPairsOfOneLayoutCountOnce(t *testing.T) {
	// Each layout has an offset of its own, which more pairs of it say nothing new about.
	width := func(pairsPerLayout int) float64 {
		run := synthetic.New(evidence.Sequential, synthetic.Named("userdata"))
		run.Pairs = 20 * pairsPerLayout
		run.Edit = func(s *evidence.Sample) {
			s.Layout = 1 + (s.Round-1)/pairsPerLayout
			if s.Side == side.Candidate {
				s.WallNS += int64(s.Layout%5) * 20_000
			}
		}
		c := cellOf(run.Judge(t), metric.Wall)
		return *c.High - *c.Low
	}
	if one, many := width(1), width(8); math.Abs(one-many) > 1e-9 || one == 0 {
		t.Errorf("the interval is %v wide with one pair for each layout, and %v with eight", one, many)
	}
}

func TestRareStrayAllocationsLeaveACellAtZero(t *testing.T) {
	run := synthetic.New(evidence.Sequential, synthetic.Named("userdata"))
	run.Edit = func(s *evidence.Sample) {
		s.Allocs, s.Bytes = 0, 0
		if s.Side == side.Candidate && s.Round == 2 {
			s.Allocs, s.Bytes = 20, 9000
		}
	}
	if result := run.Judge(t); result.Verdict != evidence.Pass {
		t.Errorf("%+v", result.With(evidence.Inconclusive))
	}
}

func TestCoarseCPUClockNeverPassesShortSamples(t *testing.T) {
	for _, rule := range rules {
		for total, want := range map[int64]evidence.Status{
			1_000_000: evidence.Inconclusive, 2_000_000: evidence.Inconclusive, 9_000_000: evidence.Regression,
		} {
			run := synthetic.New(rule, synthetic.Named("userdata")).With(metric.CPU, total)
			run.Policy.Host.CPUClockStep = time.Millisecond
			if c := cellOf(run.Judge(t), metric.CPU); c.Status != want || c.Mark != evidence.CoarseClock {
				t.Errorf("%s, %d ns: %s, marked %q", rule, total, c.Status, c.Mark)
			}
		}
	}
}

func TestThreadsThatNeverOverlapCannotPass(t *testing.T) {
	for _, c := range []struct {
		apart, pairs int
		wall         int64
		want         evidence.Status
	}{
		{3, 15, 1_000_000, evidence.Pass},
		{4, 15, 1_000_000, evidence.Inconclusive},
		{4, 20, 1_000_000, evidence.Pass},
		{15, 15, 500_000, evidence.Inconclusive},
		{15, 15, 2_000_000, evidence.Regression},
	} {
		run := synthetic.New(evidence.Sequential, synthetic.Named("parallel_keys"))
		run.Pairs = c.pairs
		run.Edit = func(s *evidence.Sample) {
			s.WallNS = side.Pair[int64]{Candidate: c.wall, Reference: 1_000_000}.Of(s.Side)
			if s.Round <= c.apart {
				s.Unseen = 1
			}
		}
		cell := cellOf(run.Judge(t), metric.Wall)
		if cell.Status != c.want || (cell.Mark == evidence.NoOverlap) != (c.want != evidence.Pass) {
			t.Errorf("%+v: %s, marked %q", c, cell.Status, cell.Mark)
		}
	}
}

func TestOnlyDefaultOrStricterRulesQualify(t *testing.T) {
	for name, c := range map[string]struct {
		change    func(*evidence.Gates)
		qualified bool
	}{
		"defaults":      {func(*evidence.Gates) {}, true},
		"stricter":      {func(g *evidence.Gates) { g.MaxCV, g.Ceilings[metric.CPU] = 0.01, 1.01 }, true},
		"guard off":     {func(g *evidence.Gates) { g.MaxCV = 0 }, false},
		"guard raised":  {func(g *evidence.Gates) { g.MaxCV = 0.06 }, false},
		"a gate off":    {func(g *evidence.Gates) { g.Ceilings[metric.Wall] = 0 }, false},
		"a gate raised": {func(g *evidence.Gates) { g.Ceilings[metric.Retained] = 1.11 }, false},
		"a cell's own": {func(g *evidence.Gates) {
			g.Overrides = []evidence.Override{{Workload: "userdata", Metric: metric.Bytes, Ceiling: 2}}
		}, false},
	} {
		run := synthetic.New(evidence.Fixed, catalog.InSuite(catalog.Core)...)
		run.Policy.Gates.MaxCV = gate.DefaultMaxCV
		rejudged, gates := run.Judge(t), run.Policy.Gates
		gates.Ceilings = maps.Clone(gates.Ceilings)
		c.change(&gates)
		run.Policy.Gates = gates
		if err := audit.Rejudge(rejudged, gates); err != nil {
			t.Fatal(err)
		}
		for _, result := range []*gate.Result{run.Judge(t), rejudged} {
			if result.Verdict != evidence.Pass || result.Qualified() != c.qualified {
				t.Errorf("%s: %s, qualified %v", name, result.Verdict, result.Qualified())
			}
		}
	}
}
