package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The true ratio is 1, and its noise is up to half more than was expected.
func TestStrictBoundsOfFewRatiosHoldAtEveryLook(t *testing.T) {
	const runs, alpha, expected = 4000, 0.01, 0.03
	random := rand.New(rand.NewPCG(5, 6))
	for _, noise := range []float64{expected, 1.5 * expected} {
		alarms := 0
		for range runs {
			var ratios []float64
			for range 12 {
				ratios = append(ratios, math.Exp(noise*random.NormFloat64()))
				if low, _ := NewFewRatios(ratios, expected).StrictBounds(alpha); low > 1 {
					alarms++
					break
				}
			}
		}
		if alarms > alpha*runs {
			t.Errorf("noise %g: %d alarms in %d runs", noise, alarms, runs)
		}
	}
}

func TestUpperBoundOfOneRatioHasItsErrorRate(t *testing.T) {
	const runs, alpha, noise = 10_000, 0.05, 0.03
	random, under := rand.New(rand.NewPCG(7, 8)), 0
	for range runs {
		if NewFewRatios([]float64{math.Exp(noise * random.NormFloat64())}, noise).UpperBound(alpha) < 1 {
			under++
		}
	}
	if math.Abs(float64(under)/runs-alpha) > 0.01 {
		t.Errorf("%d of %d bounds are under the truth", under, runs)
	}
}

func TestFewRatiosOverZero(t *testing.T) {
	inf := math.Inf(1)
	if low, _ := NewFewRatios([]float64{inf, inf}, 0.01).StrictBounds(0.01); low != inf {
		t.Errorf("two costs over none are at least %g", low)
	}
	if few := NewFewRatios([]float64{0}, 0.01); few.Mean() != 0 || few.UpperBound(0.05) != 0 {
		t.Errorf("no cost over some reads %+v", few)
	}
	if low, _ := NewFewRatios([]float64{inf, 1}, 0.01).StrictBounds(0.01); low > 1 {
		t.Errorf("one of two pairs shows %g", low)
	}
}
