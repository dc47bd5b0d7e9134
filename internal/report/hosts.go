package report

import (
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/workload"
)

// This file has what reports say of the user's own scripts and Go benchmarks.

// noteHosting notes how the scripts ran. It always says whether they had a context, as one changes the VM's loop.
func (d *Document) noteHosting(workloads []workload.Workload) {
	var ways, restored []string
	for _, w := range workloads {
		if w.Kind == workload.Script {
			ways = append(ways, describeHosting(w.Hosting))
		}
		if w.Hosting.RestoreInputs {
			restored = append(restored, w.Name)
		}
	}
	for _, way := range slices.Compact(ways) {
		d.note("Scripts ran %s.", way)
	}
	if len(restored) > 0 {
		d.note("These change their inputs, which were put back before each unit, outside the timer: %s.",
			strings.Join(restored, ", "))
	}
}

func describeHosting(h workload.Hosting) string {
	way := "without a context (pass --context if your program sets one)"
	if h.Context {
		way = "under a cancellable context"
	}
	if h.FreshState {
		way += ", each unit in a new state"
	}
	if h.Call != "" {
		way += ", each unit a call of " + h.Call
	}
	return way
}

// noteTests warns if the host's tests were not run, or fail on the reference, and so do not check the results.
func (d *Document) noteTests(p evidence.Policy) {
	switch {
	case p.Workers.Candidate.HostModule.Module == "":
	case p.Tests == nil:
		d.note("The packages' tests were not run, so nothing shows that the benchmarks get right results.")
	case len(p.Tests.FailOnReference) > 0:
		d.note("These tests fail on the reference, and so say nothing of the candidate: %.400s.",
			strings.Join(p.Tests.FailOnReference, ", "))
	}
}

func reportedTable(r *gate.Result) Table {
	t := Table{
		Title: "Reported by the benchmarks", Caption: "Medians of their ReportMetric values. These are not gated.",
		Columns: append([]Column{{"workload", 44}, {"unit", 24}}, figures("reference", "candidate")...),
	}
	show := func(x *float64) string {
		if x == nil {
			return ""
		}
		return metric.Digits(*x)
	}
	for _, m := range outcome.Reported(r.Series) {
		t.Add(m.Workload, m.Unit, show(m.Reference), show(m.Candidate))
	}
	return t
}
