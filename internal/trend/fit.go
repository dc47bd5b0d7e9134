package trend

import (
	"math"
	"slices"
)

// This file fits level and sloping segments to a curve, by optimal partitioning: dynamic programming finds the
// least sum of squared errors plus a penalty for each segment. See B. Jackson and others, "An algorithm for
// optimal partitioning of data on an interval" (IEEE Signal Processing Letters 12, 2005).

const (
	// levelPenalty is the cost of a level segment, in squared standard errors. It equals one outlier at 4 errors.
	levelPenalty = 16
	// slopePenalty is only a little higher, since a drift between two levels already pays for three segments.
	slopePenalty = 21
	// shortestSlope is the fewest points in a slope. With fewer, a noisy step could look like one.
	shortestSlope = 4
)

// moments are the weighted sums over some points that a least-squares line needs.
type moments struct{ weight, x, y, xx, xy, yy float64 }

func (m *moments) add(x float64, p Point) {
	w := 1 / (p.Error * p.Error)
	*m = moments{m.weight + w, m.x + w*x, m.y + w*p.Value, m.xx + w*x*x, m.xy + w*x*p.Value, m.yy + w*p.Value*p.Value}
}

// A segment is a line fitted to the points from start on. last is its value at its last point, where x is 0.
type segment struct {
	start       int
	last, slope float64
}

// best fits a level and a slope to the summed points, and returns the one with the lower penalised cost.
func (m *moments) best(points int) (s segment, cost float64) {
	s.last, cost = m.y/m.weight, m.yy-m.y*m.y/m.weight+levelPenalty
	if points < shortestSlope {
		return s, cost
	}
	covariance, variance := m.xy-m.x*m.y/m.weight, m.xx-m.x*m.x/m.weight
	if gain := covariance*covariance/variance - (slopePenalty - levelPenalty); gain > 0 {
		s.slope = covariance / variance
		s.last, cost = (m.y-s.slope*m.x)/m.weight, cost-gain
	}
	return s, cost
}

// fit returns each point's fitted value, and the slope of its segment.
func fit(points []Point) (values, slopes []float64) {
	// costs[n] is that of the best fit of the first n points, and lasts[n] its last segment.
	costs, lasts := make([]float64, len(points)+1), make([]segment, len(points)+1)
	for end := 1; end <= len(points); end++ {
		costs[end] = math.Inf(1)
		var sums moments
		for start, p := range slices.Backward(points[:end]) {
			sums.add(float64(start+1-end), p)
			if s, cost := sums.best(end - start); costs[start]+cost < costs[end] {
				s.start = start
				costs[end], lasts[end] = costs[start]+cost, s
			}
		}
	}
	values, slopes = make([]float64, len(points)), make([]float64, len(points))
	for end := len(points); end > 0; end = lasts[end].start {
		for s, i := lasts[end], lasts[end].start; i < end; i++ {
			values[i], slopes[i] = s.last+s.slope*float64(i+1-end), s.slope
		}
	}
	return values, slopes
}
