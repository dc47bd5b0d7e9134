package gate

import (
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/suggest"
)

// DefaultCeiling is each gate's default, and the most that a locked cell ever gets.
const DefaultCeiling = 1.10

// Defaults are the gates on some ratio metrics with no flag set.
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
func ceilingOf(g evidence.Gates, w evidence.Workload, m metric.Metric) (ceiling float64, locked bool) {
	locked = slices.Contains(w.Locked, m)
	if !Selects(g, m) || !AnyRatioGate(g) && g.Leaks == nil {
		return 0, locked
	}
	ceiling = g.Ceilings[m]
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
func CheckGates(g evidence.Gates, workloads []evidence.Workload) error {
	names := evidence.Names(workloads)
	for _, o := range g.Overrides {
		err := checkOverride(o, workloads, names)
		if err == nil && !Selects(g, o.Metric) {
			err = fmt.Errorf("the run's --metrics leave %s out, so the ceiling would do nothing", o.Metric)
		}
		if err != nil {
			return fmt.Errorf("--ceiling %s:%s: %w", o.Workload, o.Metric, err)
		}
	}
	judged := func(w evidence.Workload) bool {
		return slices.ContainsFunc(g.Metrics, func(m metric.Metric) bool {
			return slices.Contains(w.Metrics, m) && (!m.IsLeak() || g.Leaks != nil)
		})
	}
	if len(g.Metrics) > 0 && !slices.ContainsFunc(workloads, judged) {
		return fmt.Errorf("no selected workload is measured for %s; choose other --metrics or workloads", g.Metrics)
	}
	return nil
}

func checkOverride(o evidence.Override, workloads []evidence.Workload, names []string) error {
	at := slices.Index(names, o.Workload)
	if at < 0 {
		return suggest.Unknown("selected workload", o.Workload, names)
	}
	w := workloads[at]
	if err := suggest.Check("ratio metric of this workload", o.Metric, w.Ratios()); err != nil {
		return err
	}
	if slices.Contains(w.Locked, o.Metric) && (o.Ceiling == 0 || o.Ceiling > DefaultCeiling) {
		return fmt.Errorf("the cell is locked: its ceiling can be tightened, but never off or above %.2f", DefaultCeiling)
	}
	return nil
}
