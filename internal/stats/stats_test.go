package stats_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/synthetic"
)

func TestDescribe(t *testing.T) {
	var totals []float64
	for i := 20; i >= 1; i-- {
		totals = append(totals, float64(10*i))
	}
	got := stats.Describe(totals, 10)
	want := stats.Distribution{Min: 1, Median: 10.5, Mean: 10.5, P95: 19, Max: 20, CV: got.CV}
	if got != want || math.Abs(got.CV-math.Sqrt(35)/10.5) > 1e-12 || totals[0] != 200 {
		t.Errorf("got %+v; the input starts with %v", got, totals[0])
	}
}

func TestDescribeIsOrderedAndByNearestRank(t *testing.T) {
	synthetic.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(0, 1e9), 1, 300).Draw(t, "values")
		d, sorted := stats.Describe(values, 1), stats.Sorted(values)
		if !slices.IsSorted([]float64{d.Min, d.Median, d.P95, d.Max}) || d.P95 != sorted[(95*len(values)+99)/100-1] {
			t.Fatalf("%+v", d)
		}
	})
}

// exactEValue is the e-value's closed form, in whole numbers.
func exactEValue(k, n int64) float64 {
	sum := new(big.Int)
	for j := range k + 1 {
		sum.Add(sum, new(big.Int).Binomial(n+1, j))
	}
	value, _ := new(big.Rat).SetFrac(sum, new(big.Int).Mul(big.NewInt(n+1), new(big.Int).Binomial(n, k))).Float64()
	return value
}

func TestQuorumIsTheLeastCountWithEnoughEvidence(t *testing.T) {
	synthetic.Check(t, func(t *rapid.T) {
		n, alpha := rapid.IntRange(1, 200).Draw(t, "n"), 0.05/float64(rapid.IntRange(1, 4000).Draw(t, "cells"))
		k := stats.Quorum(n, alpha)
		if k <= n && exactEValue(int64(k), int64(n)) < 0.999999/alpha || exactEValue(int64(k-1), int64(n)) > 1.000001/alpha {
			t.Fatalf("quorum %d of %d", k, n)
		}
	})
}

// Each noise has median 0, so the true ratio is the median of the pair ratios.
var noises = map[string]func(*rand.Rand) float64{
	"normal":       func(r *rand.Rand) float64 { return 0.03 * r.NormFloat64() },
	"skewed":       func(r *rand.Rand) float64 { return 0.03 * (r.ExpFloat64() - math.Ln2) },
	"heavy-tailed": func(r *rand.Rand) float64 { return 0.01 * math.Tan(math.Pi*(r.Float64()-0.5)) },
}

const trials, mostPairs, cells = 600, 120, 92

// watch looks at the bounds after every pair from the fifteenth, until look says stop.
func watch(random *rand.Rand, noise func(*rand.Rand) float64, truth float64, look func(low, high float64) (stop bool)) {
	var sorted []float64
	for n := 1; n <= mostPairs; n++ {
		ratio := truth * math.Exp(noise(random))
		at, _ := slices.BinarySearch(sorted, ratio)
		sorted = slices.Insert(sorted, at, ratio)
		low, _ := stats.MedianBounds(sorted, 0.05/cells)
		if _, high := stats.MedianBounds(sorted, 0.05); n >= 15 && look(low, high) {
			return
		}
	}
}

func TestBoundsCoverTheTruthAtEveryLook(t *testing.T) {
	for name, noise := range noises {
		random, tooLow, tooHigh := rand.New(rand.NewPCG(1, 1)), 0, 0
		for range 10 * trials {
			watch(random, noise, 1.1, func(low, high float64) bool {
				if high < 1.1 {
					tooLow++
				} else if low > 1.1 {
					tooHigh++
				}
				return high < 1.1 || low > 1.1
			})
		}
		// These are also the false passes and false alarms of a cell at its very ceiling.
		if tooLow > 10*trials/20 || tooLow == 0 || tooHigh > 10*trials/20/cells {
			t.Errorf("%s: of %d intervals, %d fell below the truth and %d above", name, 10*trials, tooLow, tooHigh)
		}
	}
}

func TestRuleDecidesAwayFromTheCeiling(t *testing.T) {
	for name, noise := range noises {
		for truth, wantPass := range map[float64]bool{1: true, 1.05: true, 1.15: false, 2: false} {
			random, right := rand.New(rand.NewPCG(2, 2)), 0
			for range trials {
				watch(random, noise, truth, func(low, high float64) bool {
					if wantPass && high <= 1.1 || !wantPass && low > 1.1 {
						right++
					}
					return high <= 1.1 || low > 1.1
				})
			}
			if right < trials*99/100 {
				t.Errorf("%s noise, true ratio %v: right in %d of %d", name, truth, right, trials)
			}
		}
	}
}
