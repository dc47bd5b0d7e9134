package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
)

// resultData is the JSON form of a result. docs/reports.md lists its fields.
type resultData struct {
	Verdict     evidence.Status             `json:"verdict"`
	Headline    string                      `json:"headline"`
	Better      []move                      `json:"better"`
	Worse       []move                      `json:"worse"`
	Expected    []gate.Claim                `json:"expected"`
	Accepted    []evidence.AcceptedCost     `json:"accepted"`
	Config      *evidence.Config            `json:"config"`
	Qualified   bool                        `json:"qualified"`
	Incomplete  bool                        `json:"incomplete"`
	Rejudged    bool                        `json:"rejudged"`
	Provenance  side.Pair[*evidence.Worker] `json:"provenance"`
	Hosts       []evidence.Host             `json:"hosts"`
	Rule        evidence.Rule               `json:"rule"`
	Shard       *evidence.Shard             `json:"shard"`
	Cells       []evidence.Cell             `json:"cells"`
	Figures     []*evidence.Figure          `json:"figures"`
	ProgramSize *int64                      `json:"program_size"`
	Failures    []evidence.Failure          `json:"failures"`
	Skipped     []evidence.Skip             `json:"skipped"`
	Reach       *evidence.Reach             `json:"reach"`
	Unreached   []evidence.ChangedFunction  `json:"unreached"`
	Causes      []evidence.Cause            `json:"causes"`
	Reported    []gate.ReportedMetric       `json:"reported"`
	Notes       []string                    `json:"notes"`
	Pinned      *outcome.Pinning            `json:"pinned"`
}

// list keeps an empty list from becoming null.
func list[T any](items []T) []T { return append([]T{}, items...) }

// Of lays out the result of a run. Pinned is nil unless the run wrote a budget.
func Of(r *gate.Result, pinned *outcome.Pinning) *Document {
	d := &Document{Verdict: r.Verdict, Facts: factsOf(r.Policy, r.Hosts), result: r, failures: r.Failures}
	if r.OneSided() {
		d.layOutFigures(r, pinned)
	} else {
		d.layOutComparison(r)
	}
	d.Details = append(d.Details, filled(reportedTable(r))...)
	d.noteHosting(r.Policy.Workloads)
	for _, skip := range r.Policy.Skipped {
		d.note("Skipped, not passed: %s (%s).", skip.Workload, skip.Reason)
	}
	if len(r.Failures) > 0 {
		d.Findings = append(d.Findings, failureTable(r.Failures))
		d.Headline = fmt.Sprintf("ERROR: %s could not be compared; of the other gated cells, %d of %d failed",
			counted(len(r.Failures), "workload"), r.Count(evidence.Regression), r.Gated())
	}
	if r.Incomplete {
		d.Headline = "INCOMPLETE: the evidence has no completion, so these figures prove nothing"
	}
	better, worse := r.Moved()
	data := resultData{
		Better: movesOf(better), Worse: movesOf(worse), Expected: list(r.Claims()),
		Accepted: list(r.AcceptedCosts()), Config: r.Policy.Config,
		Verdict: r.Verdict, Headline: d.Headline, Qualified: r.Qualified(), Incomplete: r.Incomplete, Rejudged: r.Rejudged,
		Provenance: r.Policy.Workers, Hosts: r.Hosts, Rule: r.Policy.Rule, Shard: r.Policy.Shard,
		Cells: r.Cells, Figures: list(r.Figures), Failures: list(r.Failures), Skipped: list(r.Policy.Skipped),
		Reach: r.Policy.Reach, Unreached: list(r.Policy.Reach.Unreached()),
		Causes: list(r.Causes), Reported: list(r.Reported()), Notes: list(d.Notes), Pinned: pinned,
	}
	if r.Policy.ProgramSize > 0 {
		data.ProgramSize = &r.Policy.ProgramSize
	}
	d.data = data
	return d
}

// failureTable has the start of each error. The whole of it is in the JSON, and on standard error.
func failureTable(failures []evidence.Failure) Table {
	t := Table{Title: "Could not be compared", Columns: []Column{workloadColumn, {"error", 66}}}
	for _, f := range failures {
		t.add(f.Workload, fmt.Sprintf("%.400s", strings.Join(strings.Fields(f.Error), " ")))
	}
	return t
}

// Failures are the whole errors of the workloads that could not be compared.
func (d *Document) Failures() (errs []error) {
	for _, f := range d.failures {
		errs = append(errs, errors.New(f.Error))
	}
	return errs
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
		parts := []string{goVersions, h.OS + "/" + h.Arch, h.CPU, counted(h.Jobs, "job"), "not pinned"}
		if h.Pinned {
			parts[len(parts)-1] = "pinned"
		}
		if h.Pinned && !h.WaitClock {
			parts = append(parts, "no wait clock")
		}
		if h.Procs > 1 {
			parts = append(parts, counted(h.Procs, "P"))
		}
		host := Fact{"host", strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")}
		if !slices.Contains(facts, host) {
			facts = append(facts, host)
		}
	}
	return facts
}

// provenanceTable has what is too long for a terminal.
func provenanceTable(p evidence.Policy) Table {
	t := Table{Title: "Provenance", Columns: []Column{{"of", 1}, {"what", 1}, {"value", 1}}}
	for _, of := range side.Both {
		if w := p.Workers.Of(of); w != nil {
			for _, fact := range []Fact{
				{"module", w.Engine.Module}, {"sum", w.Engine.Sum}, {"revision", w.Engine.Revision},
				{"source digest", w.Engine.Digest}, {"worker SHA-256", w.SHA256}, {"worker source", w.SourceDigest},
			} {
				if fact.Value != "" {
					t.add(string(of), fact.Label, fact.Value)
				}
			}
		}
	}
	t.add("run", "runner", p.Runner)
	t.add("run", "started", p.Started.Format("2006-01-02 15:04:05 MST"))
	t.add("run", "rule", fmt.Sprintf("%s, seed %d, scale %g", p.Rule.Kind, p.Seed, p.Scale))
	t.add("run", "environment", strings.Join(p.Host.Environment, " "))
	return t
}
