package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
)

// Of lays out the result of a run. Pinned is nil unless the run wrote a budget.
func Of(r *gate.Result, pinned *outcome.Pinning) *Document {
	d := &Document{Verdict: r.Verdict, Facts: factsOf(r.Policy, r.Hosts), Result: r, Pinned: pinned, Failures: r.Failures}
	if r.OneSided() {
		d.layOutFigures(r, pinned)
	} else {
		d.layOutComparison(r)
	}
	d.Details = append(d.Details, nonEmpty(reportedTable(r))...)
	d.noteHosting(r.Policy.Workloads)
	d.noteSkips(r.Policy.Skipped)
	if len(r.Failures) > 0 {
		d.Findings = append(d.Findings, failureTable(r.Failures))
		d.Headline = fmt.Sprintf("ERROR: %s could not be compared; of the other gated cells, %d of %d failed",
			Counted(len(r.Failures), "workload"), r.Count(evidence.Regression), r.Gated())
	}
	if r.Incomplete {
		d.Headline = "INCOMPLETE: the evidence has no completion, so these figures prove nothing"
	}
	return d
}

// noteSkips has one note for all the workloads that share a reason.
func (d *Document) noteSkips(skips []evidence.Skip) {
	byReason := map[string][]string{}
	for _, skip := range skips {
		byReason[skip.Reason] = append(byReason[skip.Reason], skip.Workload)
	}
	for _, skip := range skips {
		if names := byReason[skip.Reason]; names[0] == skip.Workload {
			d.note("Skipped, not passed: %s (%s).", strings.Join(names, ", "), skip.Reason)
		}
	}
}

// failureTable has the start of each error. The whole of it is in the JSON, and on standard error.
func failureTable(failures []evidence.Failure) Table {
	t := Table{Title: "Could not be compared", Columns: []Column{workloadColumn, {"error", 66}}}
	for _, f := range failures {
		t.Add(f.Workload, fmt.Sprintf("%.400s", strings.Join(strings.Fields(f.Error), " ")))
	}
	return t
}

func factsOf(p evidence.Policy, hosts []evidence.Host) (facts []Fact) {
	for _, of := range side.Both {
		w := p.Workers.Of(of)
		if w == nil {
			facts[0].Label = "engine"
			continue
		}
		identity := w.Engine.String()
		if !w.Verified {
			identity += " (unverified)"
		} else if w.Binding == evidence.Unbound {
			identity += " (built by hand: content unbound)"
		}
		facts = append(facts, Fact{string(of), identity})
		if w.HostModule.Module != "" {
			facts = append(facts, Fact{"  in", w.HostModule.String()})
		}
		if settings := w.Build.String(); settings != "" {
			facts = append(facts, Fact{"  build", settings})
		}
	}
	if len(p.TestArgs) > 0 {
		facts = append(facts, Fact{"test args", strings.Join(p.TestArgs, " ")})
	}
	facts = append(facts, configFacts(p.Config)...)
	goVersions := p.Workers.Candidate.GoVersion
	if reference := p.Workers.Reference; reference != nil && reference.GoVersion != goVersions {
		goVersions += " against " + reference.GoVersion
	}
	for _, h := range hosts {
		parts := []string{goVersions, h.OS + "/" + h.Arch, h.CPU, Counted(h.Jobs, "job"), "not pinned"}
		if h.Pinned {
			parts[len(parts)-1] = "pinned"
		}
		if h.Pinned && !h.WaitClock {
			parts = append(parts, "no wait clock")
		}
		if h.Procs > 1 {
			parts = append(parts, Counted(h.Procs, "P"))
		}
		host := Fact{"host", strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")}
		if !slices.Contains(facts, host) {
			facts = append(facts, host)
		}
	}
	return facts
}
