package trend

import (
	"math"
	"math/rand/v2"
	"testing"
)

// curve has 50 commits with some true changes, under noise whose size is known only roughly.
func curve(random *rand.Rand, noise float64, truth []Change) []Point {
	points, level := make([]Point, 51), 0.0
	for i := 1; i < len(points); i++ {
		for _, c := range truth {
			if c.First <= i && i <= c.Last {
				level += c.Size / float64(c.Last-c.First+1)
			}
		}
		points[i] = Point{level + noise*random.NormFloat64(), noise * (1 + 0.2*random.NormFloat64())}
	}
	return points
}

// matches wants steps at their very commits, and the ends of a drift within a few.
func matches(got, want []Change) bool {
	for i := range min(len(got), len(want)) {
		slack := (want[i].Last - want[i].First) / 3
		if got[i].IsStep() != want[i].IsStep() || math.Abs(got[i].Size-want[i].Size) > 0.03+0.15*math.Abs(want[i].Size) ||
			max(got[i].First-want[i].First, want[i].First-got[i].First, got[i].Last-want[i].Last, want[i].Last-got[i].Last) > slack {
			return false
		}
	}
	return len(got) == len(want)
}

func TestFindsWhatWasPlanted(t *testing.T) {
	for name, truth := range map[string][]Change{
		"nothing":               nil,
		"one step":              {{20, 20, 0.08}},
		"the first and last":    {{1, 1, 0.15}, {50, 50, -0.15}},
		"a revert":              {{10, 10, 0.3}, {11, 11, -0.3}},
		"two steps in a row":    {{10, 10, 0.08}, {11, 11, 0.08}},
		"three large steps":     {{10, 10, 0.2}, {11, 11, 0.2}, {12, 12, 0.2}},
		"ten of five per cent":  {{5, 14, 0.49}},
		"a slow drift":          {{15, 40, 0.13}},
		"a drift from the base": {{1, 50, 0.2}},
		"a gain by drift":       {{20, 35, -0.24}},
		"steps and a drift":     {{8, 8, 0.12}, {18, 33, 0.24}, {42, 42, 0.2}},
		"a step within a drift": {{10, 40, 0.31}, {25, 25, 0.2}},
	} {
		for _, noise := range []float64{0, 0.004, 0.008} {
			const runs, mostWrong = 200, 15 // Where a slow drift starts is the hardest to tell.
			random, wrong := rand.New(rand.NewPCG(1, 2)), 0
			var example []Change
			for range runs {
				if got := Find(curve(random, noise, truth)); !matches(got, truth) {
					wrong, example = wrong+1, got
				}
			}
			if wrong > mostWrong || wrong > 0 && (noise == 0 || truth == nil) {
				t.Errorf("%s, noise %v: %d of %d wrong, such as %v", name, noise, wrong, runs, example)
			}
		}
	}
}

func TestStaircaseIsADrift(t *testing.T) {
	var stairs []Change
	for commit := 10; commit <= 30; commit += 2 {
		stairs = append(stairs, Change{commit, commit, 0.04})
	}
	if got := Find(curve(rand.New(rand.NewPCG(1, 2)), 0, stairs)); !matches(got, []Change{{10, 30, 0.44}}) {
		t.Errorf("got %v", got)
	}
}
