package gate

import (
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/suggest"
	"github.com/embedbench/embedbench/internal/workload"
)

// acceptedFor returns the ratio of a cell's accept entry, or 0 if no entry is in effect.
func acceptedFor(g evidence.Gates, w workload.Workload, m metric.Metric) float64 {
	for _, a := range g.Accepted {
		if a.Workload == w.Name && a.Metric == m && !a.Lapsed && !a.Ignored {
			return a.Ratio
		}
	}
	return 0
}

// CheckAccepted refuses an entry for a cell that its workload does not have, or that is locked.
// It leaves the entries of other workloads alone.
func CheckAccepted(entries []evidence.Acceptance, workloads []workload.Workload) error {
	for _, a := range entries {
		at := slices.IndexFunc(workloads, func(w workload.Workload) bool { return w.Name == a.Workload })
		if at < 0 {
			continue
		}
		err := suggest.Check("metric of "+a.Workload, a.Metric, workloads[at].Metrics)
		if err == nil && slices.Contains(workloads[at].Locked, a.Metric) && a.Ratio > DefaultCeiling {
			err = fmt.Errorf("%s is locked, so no cost above %.2f can be accepted there; remove the entry", a.Cell(), DefaultCeiling)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", a.Line, err)
		}
	}
	return nil
}

// AcceptedCosts lists the run's accept entries.
func (r *Result) AcceptedCosts() (costs []evidence.AcceptedCost) {
	if len(r.Policy.Gates.Accepted) == 0 {
		return nil
	}
	plain := r.Policy.Gates
	plain.Accepted = nil
	without := r.Under(plain)
	for _, a := range r.Policy.Gates.Accepted {
		cost := evidence.AcceptedCost{Acceptance: a, Standing: evidence.InForce}
		switch cell := r.Cell(a.Workload, a.Metric); {
		case a.Lapsed:
			cost.Standing = evidence.Lapsed
		case cell == nil || cell.Status == evidence.Descriptive:
			cost.Standing = evidence.NotJudged
		case cell.Status == evidence.Regression:
			cost.Standing = evidence.Exceeded
		case without.Cell(a.Workload, a.Metric).Status == evidence.Pass:
			cost.Standing = evidence.Unneeded
		}
		costs = append(costs, cost)
	}
	return costs
}
