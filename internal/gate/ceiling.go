package gate

import (
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/suggest"
	"github.com/embedbench/embedbench/internal/workload"
)

// DefaultCeiling is each gate's default, and the most that a locked cell ever gets.
const DefaultCeiling = 1.10

// Defaults returns gates that hold each of the metrics to DefaultCeiling.
func Defaults(metrics []metric.Metric) evidence.Gates {
	gates := evidence.Gates{Ceilings: map[metric.Metric]float64{}}
	for _, m := range metrics {
		gates.Ceilings[m] = DefaultCeiling
	}
	return gates
}

// AnyRatioGate reports whether any metric or cell has a ceiling.
func AnyRatioGate(g evidence.Gates) bool {
	return slices.ContainsFunc(metric.Ratios(), func(m metric.Metric) bool { return g.Ceilings[m] > 0 }) ||
		slices.ContainsFunc(g.Overrides, func(o evidence.Override) bool { return o.Ceiling > 0 })
}

// AnyOn reports whether any gate, or the noise guard, is on.
func AnyOn(g evidence.Gates) bool {
	return AnyRatioGate(g) || g.MaxCV > 0 || g.Leaks != nil || len(g.Budget) > 0
}

// Selects reports whether the metric is among those to be judged.
func Selects(g evidence.Gates, m metric.Metric) bool {
	return len(g.Metrics) == 0 || slices.Contains(g.Metrics, m)
}

// ceilingOf is a cell's ceiling, or 0 if it is not gated.
func ceilingOf(g evidence.Gates, w workload.Workload, m metric.Metric) (ceiling float64, locked bool) {
	locked = slices.Contains(w.Locked, m)
	if !Selects(g, m) || !AnyRatioGate(g) && g.Leaks == nil {
		return 0, locked
	}
	if ceiling = g.Ceilings[m]; ceiling > 0 {
		ceiling = max(ceiling, acceptedFor(g, w, m))
	}
	for _, o := range g.Overrides {
		if o.Workload == w.Name && o.Metric == m {
			ceiling = o.Ceiling
		}
	}
	if locked && (ceiling <= 0 || ceiling > DefaultCeiling) {
		ceiling = DefaultCeiling
	}
	return ceiling, locked
}

// CheckGates refuses a ceiling for a cell that the workloads do not have, one
// that would loosen a locked cell, and metrics that leave nothing to judge.
func CheckGates(g evidence.Gates, workloads []workload.Workload) error {
	for _, o := range g.Overrides {
		w, err := checkCell(g, o, workloads, false)
		if err == nil && slices.Contains(w.Locked, o.Metric) && (o.Ceiling == 0 || o.Ceiling > DefaultCeiling) {
			err = fmt.Errorf("the cell is locked: its ceiling can be tightened, but never off or above %.2f", DefaultCeiling)
		}
		if err != nil {
			return fmt.Errorf("--ceiling %s: %w", o.Cell(), err)
		}
	}
	judged := func(w workload.Workload) bool {
		return slices.ContainsFunc(g.Metrics, func(m metric.Metric) bool {
			return slices.Contains(w.Metrics, m) && (!m.IsLeak() || g.Leaks != nil)
		})
	}
	if len(g.Metrics) > 0 && !slices.ContainsFunc(workloads, judged) {
		return fmt.Errorf("no selected workload is measured for %s; choose other --metrics or workloads", g.Metrics)
	}
	return checkExpected(g, workloads)
}

// checkCell returns the workload that an override names, or an error if the run does not judge that cell.
// The cell must be a leak cell if leak is set, and otherwise a ratio cell.
func checkCell(
	g evidence.Gates, o evidence.Override, workloads []workload.Workload, leak bool,
) (w workload.Workload, err error) {
	names := workload.Names(workloads)
	at := slices.Index(names, o.Workload)
	if at < 0 {
		return w, suggest.Unknown("selected workload", o.Workload, names)
	}
	if leak {
		err = suggest.Check("metric of this workload", o.Metric, workloads[at].Metrics)
	} else {
		err = suggest.Check("ratio metric of this workload", o.Metric, workloads[at].Ratios())
	}
	if err == nil && !Selects(g, o.Metric) {
		err = fmt.Errorf("the run's --metrics leave %s out, so this would do nothing", o.Metric)
	}
	return workloads[at], err
}

// Applicable drops the settings file's ceilings and expected gains for cells outside the run, and names those cells.
// It keeps entries for unknown workloads, so that CheckGates can refuse them.
func Applicable(g evidence.Gates, workloads []workload.Workload, exists func(string) bool) (_ evidence.Gates, dropped []string) {
	names := workload.Names(workloads)
	idle := func(o evidence.Override) bool {
		judged := slices.Contains(names, o.Workload) && Selects(g, o.Metric) && (!o.Metric.IsLeak() || g.Leaks != nil)
		outside := o.FromFile && exists(o.Workload) && !judged
		if outside {
			dropped = append(dropped, o.Cell())
		}
		return outside
	}
	g.Overrides, g.Expected = slices.DeleteFunc(slices.Clone(g.Overrides), idle), slices.DeleteFunc(slices.Clone(g.Expected), idle)
	return g, dropped
}
