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

// This file turns the results of a history's commits into curves.

// farthest stands in for a ratio that is infinite, and its inverse for one that is 0.
const farthest = 1000

// pointOf pools a commit's looks at a cell, each by its pairs. ok is false if none has the cell.
func (r *revision) pointOf(workload string, m metric.Metric) (p trend.Point, ok bool) {
	var ratios []float64
	for _, result := range r.results {
		switch c := result.Cell(workload, m); {
		case c == nil:
		case c.Mark == evidence.OutOfTime:
			ratios = append(ratios, *c.Ratio)
		default:
			ratios = append(ratios, result.PairRatios(result.Named(workload), *c)...)
		}
	}
	for i, ratio := range ratios {
		ratios[i] = min(max(ratio, 1.0/farthest), farthest)
	}
	return trend.Point{Value: math.Log(stats.HodgesLehmann(ratios)), Error: stats.LogError(ratios)}, len(ratios) > 0
}

// A track is one cell over the commits that have it.
type track struct {
	workload string
	metric   metric.Metric
	// places has the index of each point's commit, which is -1 for the base.
	places  []int
	points  []trend.Point
	changes []trend.Change
}

// movingTracks lists the cells that have a step or a drift. Where wall time has one, CPU time would only repeat it.
func (h *history) movingTracks() (tracks []track) {
	for _, w := range h.Spec.Workloads {
		var moving []track
		for _, m := range slices.DeleteFunc(w.Ratios(), func(m metric.Metric) bool { return !gate.Selects(h.Spec.Gates, m) }) {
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

// atChanges finds the commits on either side of each step and drift, and in the middle of a drift, with the workloads
// that need a closer look there. Heap counts are exact, and need none.
func (h *history) atChanges() map[*revision][]string {
	open := map[*revision][]string{}
	for _, t := range h.movingTracks() {
		for _, c := range t.changes {
			for _, place := range []int{t.places[c.First-1], t.places[(c.First+c.Last)/2], t.places[c.Last]} {
				if place < 0 || t.metric.Spec().FromHeap {
					continue
				}
				r := h.revisions[place]
				if !slices.ContainsFunc(r.results[1:], func(closer *gate.Result) bool { return closer.Named(t.workload) != nil }) {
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
			// The change can lie in any commit since the last that was measured, unless that left the engine alone.
			first := t.places[c.First-1] + 1
			for first < t.places[c.First] && h.revisions[first].Skipped != "" && !h.revisions[first].Broken {
				first++
			}
			found := outcome.Movement{Kind: outcome.Drift, Ratio: math.Exp(c.Size)}
			if c.IsStep() {
				found.Kind = outcome.Jump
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

// summary gives each of a commit's cells from its look with the most pairs, judged by the tip's gates if there are any.
func (r *revision) summary(gates *evidence.Gates) outcome.Commit {
	commit, places := r.Commit, map[string]int{}
	commit.Cells = []evidence.Cell{}
	for _, result := range r.results {
		if commit.Failures = append(commit.Failures, result.Failures...); gates != nil {
			ratiosOnly := *gates
			ratiosOnly.Leaks = nil
			result = result.Under(ratiosOnly)
		}
		for _, c := range result.Cells {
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
