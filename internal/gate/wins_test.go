package gate_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
)

// noisyRun has so many pairs of lua_to_go, whose wall ratio is true but for 3% of noise.
func noisyRun(random *rand.Rand, ratio float64, pairs int) *synthetic.Run {
	run := synthetic.New(evidence.Sequential, synthetic.Named("lua_to_go"))
	run.Pairs, run.Edit = pairs, func(s *evidence.Sample) {
		if s.Side == side.Candidate {
			s.WallNS = int64(synthetic.Amount * ratio * math.Exp(0.03*random.NormFloat64()))
		}
	}
	return run
}

// stopped samples as compare would, and judges the pairs that it would have taken.
func stopped(t *testing.T, run *synthetic.Run) *gate.Result {
	all := run.Judge(t)
	series := all.Series[0]
	for pairs := gate.MinPairs; pairs < series.Taken(); pairs += 4 {
		if gate.RuleOf(&all.Policy).Decided(&all.Policy, series, pairs) {
			series.Samples = side.Map(series.Samples, func(s []evidence.Sample) []evidence.Sample { return s[:pairs] })
		}
	}
	return all.Under(all.Policy.Gates)
}

func TestClaims(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		truth       float64
		least, most int
	}{{0.93, 60, 60}, {0.95, 0, 3}, {1, 0, 0}} {
		shown := 0
		for range 60 {
			run := noisyRun(random, c.truth, 120)
			run.Policy.Gates.Expected = []evidence.Override{{Workload: "lua_to_go", Metric: metric.Wall, Ceiling: 0.95}}
			result := stopped(t, run)
			claim := result.Claims()[0]
			if claim.Shown {
				shown++
			}
			if want := map[bool]evidence.Status{true: evidence.Pass, false: evidence.Inconclusive}[claim.Shown]; result.Verdict != want ||
				c.truth == 1 && !claim.Refuted {
				t.Fatalf("true ratio %v: %s with %+v", c.truth, result.Verdict, claim)
			}
		}
		if shown < c.least || shown > c.most {
			t.Errorf("true ratio %v: a claim of 0.95 is shown in %d of 60 runs", c.truth, shown)
		}
	}
}

func TestPrecision(t *testing.T) {
	for pairs, reached := range map[int]bool{30: false, 300: true} {
		run := noisyRun(rand.New(rand.NewPCG(1, 2)), 1, pairs)
		run.Policy.Rule.Precision = 0.01
		result := stopped(t, run)
		wall := result.Cell("lua_to_go", metric.Wall)
		if (*wall.High-*wall.Low <= 0.0202) != reached || (len(result.Imprecise()) == 0) != reached || wall.Pairs == 300 ||
			result.Verdict != evidence.Pass {
			t.Errorf("up to %d pairs: %+v", pairs, wall)
		}
	}
}

func TestAcceptanceLoosensOnlyItsOwnUnlockedCell(t *testing.T) {
	synthetic.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"lua_to_go", "compile_execute"}).Draw(t, "workload")
		entry := evidence.Acceptance{
			Workload: name, Metric: rapid.SampledFrom([]metric.Metric{metric.Bytes, metric.Allocs}).Draw(t, "metric"),
			Ratio: float64(rapid.IntRange(50, 200).Draw(t, "accepted")) / 100, Lapsed: rapid.Bool().Draw(t, "lapsed"),
		}
		percent := rapid.Int64Range(90, 220).Draw(t, "cost")
		run := synthetic.New(evidence.Sequential, synthetic.Named(name)).With(metric.Bytes, percent*synthetic.Amount/100)
		run.Policy.Gates.Accepted = []evidence.Acceptance{entry}
		covered := name == "lua_to_go" && entry.Metric == metric.Bytes && !entry.Lapsed && float64(percent)/100 <= entry.Ratio
		if result := run.Judge(t); (result.Verdict == evidence.Pass) != (percent <= 110 || covered) {
			t.Fatalf("%s, with %+v", result.Verdict, result.AcceptedCosts())
		}
	})
}
