package stats_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/synthetic"
)

// Each draws what multiplies one sample's cost. It is the same on both sides, so the true ratio of the means is known.
var sampleNoises = map[string]func(*rand.Rand) float64{
	"normal": func(r *rand.Rand) float64 { return 1 + 0.02*r.NormFloat64() },
	"skewed": func(r *rand.Rand) float64 { return 1 + 0.03*r.ExpFloat64() },
	"stalls": func(r *rand.Rand) float64 { return 1 + 0.02*r.NormFloat64() + float64(r.IntN(100)/99)*r.Float64() },
}

// firstDecision looks after every pair from the fifteenth. It returns 1 for a failure at the ceiling 1.10, -1 for a pass, or 0.
func firstDecision(random *rand.Rand, most int, draw func() (candidate, reference float64)) int {
	var candidate, reference []float64
	for n := 1; n <= most; n++ {
		speed := 1 + 0.4*random.Float64() // The machine's, which a pair shares.
		c, r := draw()
		candidate, reference = append(candidate, speed*c), append(reference, speed*r)
		if n < 15 {
			continue
		}
		if low, _ := stats.MeanRatioBounds(candidate, reference, 0.05/cells); low > 1.1 {
			return 1
		}
		if _, high := stats.MeanRatioBounds(candidate, reference, 0.05); high <= 1.1 {
			return -1
		}
	}
	return 0
}

func decisions(runs, most int, draw func(*rand.Rand) (candidate, reference float64)) map[int]int {
	random, counts := rand.New(rand.NewPCG(3, 3)), map[int]int{}
	for range runs {
		counts[firstDecision(random, most, func() (float64, float64) { return draw(random) })]++
	}
	return counts
}

func TestMeanBoundsKeepTheirErrorRatesUnderConstantLooking(t *testing.T) {
	const runs = 2000
	for name, noise := range sampleNoises {
		got := decisions(runs, 80, func(r *rand.Rand) (float64, float64) { return 1.1 * noise(r), noise(r) })
		if got[-1] > runs/20 || got[-1] == 0 || got[1] > 1+runs/20/cells {
			t.Errorf("%s: at the very ceiling, %d of %d pass and %d fail", name, got[-1], runs, got[1])
		}
	}
}

func TestMeanBoundsDecideSoonerThanTheSignTest(t *testing.T) {
	// The sign test needs about 35 pairs for 1.08, and cannot fail one of 92 cells in under 14.
	noise := sampleNoises["normal"]
	for truth, want := range map[float64]int{1: -1, 1.07: -1, 1.15: 1} {
		if got := decisions(300, 30, func(r *rand.Rand) (float64, float64) { return truth * noise(r), noise(r) }); got[want] < 290 {
			t.Errorf("true ratio %v: %v", truth, got)
		}
	}
}

func TestMeanBoundsSeeASlowMinority(t *testing.T) {
	noise := sampleNoises["normal"]
	oneInFour := func(r *rand.Rand) float64 { return noise(r) * float64(1+2*(r.IntN(4)/3)) }
	if got := decisions(200, 400, func(r *rand.Rand) (float64, float64) { return oneInFour(r), noise(r) }); got[1] < 190 {
		t.Errorf("in the candidate alone: %v", got)
	}
	if got := decisions(200, 400, func(r *rand.Rand) (float64, float64) { return oneInFour(r), oneInFour(r) }); got[1] > 0 {
		t.Errorf("on both sides: %v", got)
	}
}

// At a bound, the one-sided e-value of the differences must be just 1/alpha.
func TestMeanBoundsAreWhereTheEValueReachesItsThreshold(t *testing.T) {
	synthetic.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(15, 200).Draw(t, "pairs")
		amounts := rapid.SliceOfNDistinct(rapid.Float64Range(900, 1100), count, count, rapid.ID)
		candidate, reference := amounts.Draw(t, "candidate"), amounts.Draw(t, "reference")
		low, high := stats.MeanRatioBounds(candidate, reference, 0.01)
		if high-low < 1e-6 {
			return
		}
		for _, bound := range []float64{low, high} {
			n, differences, squares := float64(count), make([]float64, count), 0.0
			for i := range differences {
				differences[i] = candidate[i] - bound*reference[i]
				squares += differences[i] * differences[i]
			}
			sum := n * stat.Mean(differences, nil)
			if e := 2*math.Pow(1-sum*sum/((n+1)*squares), -n/2)/math.Sqrt(n+1) - 1; math.Abs(e-100) > 0.01 {
				t.Fatalf("the e-value at %v is %v", bound, e)
			}
		}
	})
}

func TestHodgesLehmann(t *testing.T) {
	for _, c := range []struct {
		ratios []float64
		want   float64
	}{
		{[]float64{1.1, 1.1, 1.1}, 1.1},
		{[]float64{1, 4}, 2},
		{[]float64{1, 1, 1, 1, 1, 1, 900}, 1},
		{[]float64{0, 0, 1}, 0},
		{[]float64{math.Inf(1), math.Inf(1), 1}, math.Inf(1)},
	} {
		if got := stats.HodgesLehmann(c.ratios); got != c.want {
			t.Errorf("%v: got %v, want %v", c.ratios, got, c.want)
		}
	}
}
