package gate

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/workload"
)

// This file handles long pairs whose samples ran one after the other, so that changes in machine speed do not cancel.

// ranApart reports whether the samples of a series' latest pair ran one after the other.
func ranApart(long *evidence.Series) bool {
	method := cmp.Or(long.Samples.Candidate[long.Taken()-1].Method, long.Method)
	return method == workload.OneAtATime || method == workload.BackToBack
}

// drift estimates how much the machine's speed varies: the standard deviation of the reference's log cost per unit.
func drift(series *evidence.Series, m metric.Metric) float64 {
	var logs []float64
	for _, s := range series.Samples.Reference {
		logs = append(logs, math.Log(max(m.In(s.Totals), 1)/float64(s.Units)))
	}
	if len(logs) < 2 {
		return 0
	}
	return stat.StdDev(logs, nil)
}

// WantsTogether reports whether both samples of the next long pair should run at once on all cores, to cancel drift.
// Running together hides time spent waiting, so the earlier pairs must show that both sides wait equally: their wall
// and CPU ratios agree, and drift alone can explain the CPU ratio. Once pairs run together, they keep doing so.
func WantsTogether(p *evidence.Policy, series *evidence.Series) bool {
	const sameWaits, explainedDrifts = 0.05, 1.5
	r, long := RuleOf(p), cmp.Or(series.Late, series)
	switch {
	case long.Taken() == 0 || long.Method != workload.OneAtATime || long.Exclusive != "" || !p.Host.WaitClock:
		return false
	case !ranApart(long):
		return true
	}
	logRatio := func(m metric.Metric) float64 { return math.Log(fewRatios(r.observe(long, m, long.Taken())).Mean()) }
	cpu, wall, spread := logRatio(metric.CPU), logRatio(metric.Wall), drift(series, metric.CPU)
	return spread > 2*timeNoise && math.Abs(wall-cpu) <= sameWaits && math.Abs(cpu) <= explainedDrifts*spread
}
