// Package trend finds the steps and drifts in a cell's ratios over a range of commits.
package trend

import (
	"math"
	"slices"

	"github.com/embedbench/embedbench/internal/stats"
)

// A Point is the natural logarithm of one commit's ratio, with its standard error.
type Point struct{ Value, Error float64 }

// A Change is a step or a drift. It takes the curve from the point before First to the point Last.
type Change struct {
	First, Last int
	// Size is a difference of logarithms.
	Size float64
}

// IsStep reports whether one commit made the change.
func (c Change) IsStep() bool { return c.First == c.Last }

const (
	// leastSize is the smallest change that is reported, as a log ratio.
	leastSize = 0.03
	// largestDrift is the most that one commit of a drift may add. More would break the default ceiling alone.
	largestDrift = 0.10
	// leastError is a floor on errors, so the fit ignores build-to-build noise and tiny changes in exact counts.
	leastError = 0.004
	// standardErrors is how far a change must stand out of the noise.
	standardErrors = 4
	// A drift has at least shortestDrift commits that move, and at most longestPause in a row that do not.
	shortestDrift, longestPause = 3, 2
	// A commit within a drift is a step if it moves stepFactor times as far as the typical one there.
	stepFactor = 3
)

// Find lists the changes of a curve in their order. The first point is the base.
func Find(measured []Point) (changes []Change) {
	points := withErrorFloor(measured)
	values, slopes := fit(points)
	moves := movesOf(points, values, slopes)
	for first := 1; first < len(moves); first++ {
		if moves[first] == 0 {
			continue
		}
		last := first
		for next := first + 1; next < len(moves) && next-last <= longestPause+1 && moves[next]*moves[first] >= 0; next++ {
			if moves[next] != 0 {
				last = next
			}
		}
		changes, first = append(changes, changesIn(moves, first, last)...), last
	}
	return slices.DeleteFunc(changes, func(c Change) bool {
		noise := math.Hypot(points[c.First-1].Error, points[c.Last].Error)
		return math.Abs(c.Size) < max(leastSize, standardErrors*noise)
	})
}

// withErrorFloor raises each point's error to at least 0.7 of the median error. An error estimated from
// a few pairs can be far too small by chance. The base has no error of its own, so it gets the median.
func withErrorFloor(measured []Point) []Point {
	var errors []float64
	for _, p := range measured[1:] {
		errors = append(errors, p.Error)
	}
	points, typical := slices.Clone(measured), stats.Median(errors)
	points[0].Error = typical
	for i := range points {
		points[i].Error = math.Hypot(max(points[i].Error, 0.7*typical), leastError)
	}
	return points
}

// movesOf returns how far the fitted curve moves at each point. Next to a sloping segment,
// a jump that is within the noise is clamped to that slope, so it is not taken for a step.
func movesOf(points []Point, values, slopes []float64) []float64 {
	moves := make([]float64, len(points))
	for i := 1; i < len(points); i++ {
		moves[i] = values[i] - values[i-1]
		least, most := min(slopes[i-1], slopes[i], 0), max(slopes[i-1], slopes[i], 0)
		bySlope := min(max(moves[i], least), most)
		noise := math.Hypot(points[i-1].Error, points[i].Error)
		if least < most && math.Abs(moves[i]-bySlope) < max(leastSize, standardErrors*noise) {
			moves[i] = bySlope
		}
	}
	return moves
}

// changesIn splits a run of moves in one direction into its steps, and the drift that the rest make.
func changesIn(moves []float64, first, last int) (changes []Change) {
	var sizes []float64
	for _, move := range moves[first : last+1] {
		if move != 0 {
			sizes = append(sizes, math.Abs(move))
		}
	}
	largest := min(max(stepFactor*stats.Median(sizes), leastSize), largestDrift)
	var steps, gradual []Change
	for i := first; i <= last; i++ {
		if math.Abs(moves[i]) > largest {
			steps = append(steps, Change{i, i, moves[i]})
		} else if moves[i] != 0 {
			gradual = append(gradual, Change{i, i, moves[i]})
		}
	}
	if len(gradual) >= shortestDrift {
		drift := Change{First: gradual[0].First, Last: gradual[len(gradual)-1].Last}
		for _, part := range gradual {
			drift.Size += part.Size
		}
		gradual = []Change{drift}
	}
	changes = slices.Concat(steps, gradual)
	slices.SortFunc(changes, func(a, b Change) int { return a.First - b.First })
	return changes
}
