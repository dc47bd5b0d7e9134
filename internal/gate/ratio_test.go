package gate_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
)

var rules = []evidence.RuleKind{evidence.Sequential, evidence.Fixed}

func cellOf(r *gate.Result, m catalog.Metric) evidence.Cell {
	return r.Where(func(c evidence.Cell) bool { return c.Metric == m })[0]
}

func setCeilings(run *synthetic.Run, ceiling float64) {
	for _, m := range catalog.RatioMetrics {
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
		for _, m := range w.GCMode.Metrics() {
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
					if cell := cellOf(result, m); cell.Status != want || cell.Locked != locked || (result.Verdict == fail) != (want == fail) {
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
			for _, m := range []catalog.Metric{catalog.Allocs, catalog.Bytes} {
				cell := cellOf(result, m)
				if cell.Status != c.status || (cell.Ratio == nil) != (c.ratio == nil) || c.ratio != nil && *cell.Ratio != *c.ratio ||
					(cell.FromZero == evidence.Introduced(m)) != (c.ratio == nil) {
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
		c := cellOf(run.Judge(t), catalog.Wall)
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
		if got := *cellOf(run.Judge(t), catalog.Wall).Ratio; got != want {
			t.Errorf("%s: ratio %v, want %v", rule, got, want)
		}
	}
}

func TestRealChangesUnderTheCeilingAreMarked(t *testing.T) {
	for total, want := range map[int64]evidence.Mark{1_050_000: evidence.Worse, 900_000: evidence.Better, 1_000_100: ""} {
		c := cellOf(synthetic.New(evidence.Sequential, synthetic.Named("userdata")).With(catalog.CPU, total).Judge(t), catalog.CPU)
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
	run := synthetic.New(evidence.Fixed, synthetic.Named("compile_execute")).With(catalog.CPU, 2_000_000)
	run.Policy.Gates = evidence.Gates{Leaks: new(gate.DefaultLeakLimits())}
	if c := cellOf(run.Judge(t), catalog.CPU); c.Status != evidence.Regression {
		t.Errorf("%+v", c)
	}
}

func TestOwnCeilings(t *testing.T) {
	run := synthetic.New(evidence.Sequential, synthetic.Named("state_full"), synthetic.Named("userdata")).With(catalog.Bytes, 1_200_000)
	run.Policy.Gates.Overrides = []evidence.Override{{Workload: "state_full", Metric: catalog.Bytes, Ceiling: 1.25}}
	if failing := run.Judge(t).With(evidence.Regression); len(failing) != 1 || failing[0].Workload != "userdata" {
		t.Errorf("failing: %+v", failing)
	}
	for override, want := range map[evidence.Override]string{
		{Workload: "compile_execute", Metric: catalog.Wall, Ceiling: 1.11}:      "locked",
		{Workload: "compile_execute@small", Metric: catalog.Wall, Ceiling: 0}:   "locked",
		{Workload: "compile_execute", Metric: catalog.Wall, Ceiling: 1.1}:       "",
		{Workload: "api_unique_record", Metric: catalog.Wall, Ceiling: 2}:       "",
		{Workload: "state_ful", Metric: catalog.Wall, Ceiling: 2}:               `did you mean "state_full"`,
		{Workload: "retained_dense_tables", Metric: catalog.Wall, Ceiling: 1.2}: "unknown ratio metric",
	} {
		err := gate.CheckGates(evidence.Gates{Overrides: []evidence.Override{override}}, catalog.BuiltIn())
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", override, err)
		}
	}
}
