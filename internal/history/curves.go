package history

import (
	"math"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/trend"
)

// maxRatio clamps ratios to [1/maxRatio, maxRatio], so that their logarithms are finite.
const maxRatio = 1000

// pointOf estimates a cell's log ratio from the pairs of all of a commit's results. ok is false if there are none.
func (r *revision) pointOf(workload string, m metric.Metric) (p trend.Point, ok bool) {
	var ratios []float64
	for _, result := range r.results {
		switch c := result.Cell(workload, m); {
		case c == nil:
		case m.IsLeak() && c.Ratio != nil:
			return trend.Point{Value: math.Log(max(leakRatio(*c), 1.0/maxRatio))}, true
		case m.IsLeak():
		case c.Mark == evidence.OutOfTime:
			ratios = append(ratios, *c.Ratio)
		default:
			ratios = append(ratios, result.PairRatios(result.Named(workload), *c)...)
		}
	}
	for i, ratio := range ratios {
		ratios[i] = min(max(ratio, 1.0/maxRatio), maxRatio)
	}
	return trend.Point{Value: math.Log(stats.HodgesLehmann(ratios)), Error: stats.LogError(ratios)}, len(ratios) > 0
}

// leakRatio is a leak cell's ratio without its noise: 0 if the leak is fixed, and 1 unless it is shown to differ.
func leakRatio(c evidence.Cell) float64 {
	switch {
	case c.Mark == evidence.Better:
		return 0
	case gate.LeakShrank(c), c.Status == evidence.Regression:
		return *c.Ratio
	}
	return 1
}

// A track is the series of one cell's log ratios over the commits that measured it.
type track struct {
	workload string
	metric   metric.Metric
	// places has the index of each point's commit, which is -1 for the base.
	places  []int
	points  []trend.Point
	changes []trend.Change
}

// movingTracks lists the cells that have a step or a drift. It omits CPU time where wall time is listed.
func (h *history) movingTracks() (tracks []track) {
	for _, w := range h.Spec.Workloads {
		var moving []track
		for _, m := range w.Metrics {
			if !gate.Selects(h.Spec.Gates, m) || m.IsLeak() && !h.followsLeaks(w.Name) {
				continue
			}
			t := track{workload: w.Name, metric: m, places: []int{-1}, points: []trend.Point{{}}}
			for i, r := range h.revisions {
				if point, ok := r.pointOf(w.Name, m); ok {
					t.places, t.points = append(t.places, i), append(t.points, point)
				}
			}
			if t.changes = trend.Find(t.points); len(t.changes) > 0 {
				moving = append(moving, t)
			}
		}
		if slices.ContainsFunc(moving, func(t track) bool { return t.metric == metric.Wall }) {
			moving = slices.DeleteFunc(moving, func(t track) bool { return t.metric == metric.CPU })
		}
		tracks = append(tracks, moving...)
	}
	return tracks
}

// commitsToConfirm maps the commits before, amid and after each step or drift to the workloads to measure again there.
// Heap and leak counts are exact, so they need no confirmation.
func (h *history) commitsToConfirm() map[*revision][]string {
	open := map[*revision][]string{}
	for _, t := range h.movingTracks() {
		for _, c := range t.changes {
			for _, place := range []int{t.places[c.First-1], t.places[(c.First+c.Last)/2], t.places[c.Last]} {
				if place < 0 || t.metric.Spec().FromHeap || t.metric.IsLeak() {
					continue
				}
				r := h.revisions[place]
				if !slices.ContainsFunc(r.results[1:], func(later *gate.Result) bool { return later.Named(t.workload) != nil }) {
					open[r] = append(open[r], t.workload)
				}
			}
		}
	}
	return open
}

func (h *history) curves() []outcome.Curve {
	curves := []outcome.Curve{}
	for _, t := range h.movingTracks() {
		curve := outcome.Curve{Workload: t.workload, Metric: t.metric}
		for _, c := range t.changes {
			// Any commit since the last measured one may be the cause, except those that left the engine unchanged.
			first := t.places[c.First-1] + 1
			for first < t.places[c.First] && h.revisions[first].Skipped != "" && !h.revisions[first].Broken {
				first++
			}
			found := outcome.Movement{Kind: outcome.Drift, Ratio: math.Exp(c.Size)}
			if c.IsStep() {
				found.Kind = outcome.SingleStep
			}
			for _, r := range h.revisions[first : t.places[c.Last]+1] {
				if r.Skipped == "" || r.Broken {
					found.Commits = append(found.Commits, r.Commit.Commit)
				}
			}
			curve.Changes = append(curve.Changes, found)
		}
		curves = append(curves, curve)
	}
	return curves
}

// summary takes each cell from the commit's result with the most pairs, judged again by gates unless that is nil.
func (h *history) summary(r *revision, gates *evidence.Gates) outcome.Commit {
	commit, places := r.Commit, map[string]int{}
	commit.Cells = []evidence.Cell{}
	for _, result := range r.results {
		if commit.Failures = append(commit.Failures, result.Failures...); gates != nil {
			applicable := *gates
			if result.Policy.Gates.Leaks == nil || len(h.fixedLeaks) == 0 {
				applicable.Leaks = nil
			}
			result = result.Under(applicable)
		}
		for _, c := range result.Cells {
			if c.Metric.IsLeak() && !h.followsLeaks(c.Workload) {
				continue
			}
			name := c.Name()
			if at, known := places[name]; !known {
				places[name], commit.Cells = len(commit.Cells), append(commit.Cells, c)
			} else if c.Pairs > commit.Cells[at].Pairs {
				commit.Cells[at] = c
			}
		}
	}
	return commit
}
