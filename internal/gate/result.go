// Package gate turns evidence into a verdict. It does no I/O, and a live run and
// `report` both go through it.
package gate

import (
	"cmp"
	"math"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/stats"
)

// A Result is the verdict on a run, or on the shards of one.
type Result struct {
	Policy  evidence.Policy
	Rule    Rule
	Verdict evidence.Status
	// Cells are in the order of the workloads. A run of one engine has Figures, and a cell for each line of its budget.
	Cells   []evidence.Cell
	Figures []*evidence.Figure
	Series  []*evidence.Series
	Causes  []evidence.Cause
	// Failures are the workloads that could not be compared. With any, the verdict is Error.
	Failures []evidence.Failure
	// Hosts has one entry for each file.
	Hosts []evidence.Host
	// Incomplete evidence never passes or fails. Rejudged is set when the gates
	// are not those of the run.
	Incomplete, Rejudged bool

	// Remarks are sentences about the evidence itself, for reports to show.
	Remarks       []string
	Summaries     []evidence.Summary
	figuresByName map[string]*evidence.Figure
}

// Judge applies a run's own gates to it, under the current rule.
func Judge(run *evidence.Run) *Result { return RuleOf(&run.Policy).Judge(run, false) }

// Judge applies a run's own gates to it. An incomplete run neither passes nor fails.
func (r Rule) Judge(run *evidence.Run, incomplete bool) *Result {
	result := &Result{
		Policy: run.Policy, Rule: r, Series: run.Series, Failures: run.Failures, Causes: run.Causes,
		Hosts: []evidence.Host{run.Policy.Host}, Incomplete: incomplete,
	}
	result.Judge()
	return result
}

// OneSided reports whether the run measured one engine, and so has figures in place of ratios.
func (r *Result) OneSided() bool { return r.Rule.Bound == nil }

// Judge recomputes the cells and the verdict from the series and the policy.
func (r *Result) Judge() {
	r.Cells, r.Figures, r.Summaries, r.figuresByName = []evidence.Cell{}, nil, nil, map[string]*evidence.Figure{}
	for _, series := range r.Series {
		summary := r.summarize(series)
		if summary.Figure != nil {
			r.Figures, r.figuresByName[series.Name] = append(r.Figures, summary.Figure), summary.Figure
		}
		r.Cells, r.Summaries = append(r.Cells, summary.Cells...), append(r.Summaries, summary)
	}
	for _, overrun := range r.Policy.Overruns {
		r.Cells = append(r.Cells, overrunCell(r.Policy.Gates, overrun))
	}
	for _, allowance := range r.Policy.Gates.Budget {
		r.Cells = append(r.Cells, r.budgetCell(allowance))
	}

	switch {
	case len(r.Failures) > 0:
		r.Verdict = evidence.Error
	case r.Incomplete:
		r.Verdict = evidence.Inconclusive
	case r.Count(evidence.Regression) > 0:
		r.Verdict = evidence.Regression
	case r.Count(evidence.Inconclusive) > 0 || len(r.Marked(evidence.Noisy)) > 0 || r.NothingAffected() || len(r.NotShown()) > 0:
		r.Verdict = evidence.Inconclusive
	default:
		r.Verdict = evidence.Pass
	}
}

// NothingAffected reports whether --affected left no cell to judge. One shard of several may have none.
func (r *Result) NothingAffected() bool {
	p := &r.Policy
	return p.Reach != nil && p.Reach.Affected && p.Shard == nil && (len(r.Cells) == 0 || AnyOn(p.Gates) && r.Gated() == 0)
}

func (r *Result) summarize(series *evidence.Series) evidence.Summary {
	p, rule, summary := &r.Policy, r.Rule, evidence.Summary{Workload: series.Name}
	switch {
	case series.Failed || len(series.Samples.Candidate) == 0:
	case r.OneSided():
		summary.Figure = figureOf(series)
	case series.Taken() > 0:
		for _, m := range series.Ratios() {
			summary.Cells = append(summary.Cells, rule.ratioCell(p, series, m))
		}
		if ChecksLeaks(p.Gates, series.Workload) && (!r.Incomplete || len(series.Screening.Candidate) > 0) {
			for _, m := range series.Leaks() {
				summary.Cells = append(summary.Cells, rule.leakCell(p.Gates, series, m))
			}
		}
	}
	return summary
}

// Where lists the cells for which keep returns true, worst first.
func (r *Result) Where(keep func(evidence.Cell) bool) (cells []evidence.Cell) {
	for _, cell := range r.Cells {
		if keep(cell) {
			cells = append(cells, cell)
		}
	}
	slices.SortStableFunc(cells, func(a, b evidence.Cell) int { return cmp.Compare(severity(b), severity(a)) })
	return cells
}

// Named is the series of a workload, or nil.
func (r *Result) Named(workload string) *evidence.Series {
	if at := slices.IndexFunc(r.Series, func(s *evidence.Series) bool { return s.Name == workload }); at >= 0 {
		return r.Series[at]
	}
	return nil
}

// Cell finds one cell, or returns nil.
func (r *Result) Cell(workload string, m metric.Metric) *evidence.Cell {
	if at := slices.IndexFunc(r.Cells, func(c evidence.Cell) bool { return c.Workload == workload && c.Metric == m }); at >= 0 {
		return &r.Cells[at]
	}
	return nil
}

// With lists the cells of one status, worst first.
func (r *Result) With(status evidence.Status) []evidence.Cell {
	return r.Where(func(c evidence.Cell) bool { return c.Status == status })
}

// Marked lists the cells with one mark, worst first.
func (r *Result) Marked(mark evidence.Mark) []evidence.Cell {
	return r.Where(func(c evidence.Cell) bool { return c.Mark == mark })
}

// Count is the number of cells of one status.
func (r *Result) Count(status evidence.Status) int { return len(r.With(status)) }

// Gated is the number of cells that were judged.
func (r *Result) Gated() int { return len(r.Cells) - r.Count(evidence.Descriptive) }

// SameSource reports whether both sides were built from the same source with the same settings.
func SameSource(p *evidence.Policy) bool {
	candidate, reference := p.Workers.Candidate, p.Workers.Reference
	return reference != nil && candidate.Verified && candidate.Engine.Digest != "" &&
		candidate.Engine.Digest == reference.Engine.Digest &&
		candidate.Build == reference.Build && candidate.HostModule == reference.HostModule
}

// severity is how many times over its limit a cell is.
func severity(c evidence.Cell) float64 {
	switch {
	case c.Metric.IsLeak() && c.Limit != nil:
		excess := *c.Candidate
		if c.Reference != nil {
			excess -= *c.Reference
		}
		return stats.Ratio(max(excess, 0), *c.Limit)
	case c.Ratio == nil:
		return math.Inf(1)
	case c.Limit != nil:
		return *c.Candidate / *c.Limit
	}
	return *c.Ratio / cmp.Or(c.Ceiling, DefaultCeiling)
}

// Closing returns the records that end the evidence of a judged run: its new causes, its summaries and its completion.
func (r *Result) Closing(run *evidence.Run) (records []evidence.Record) {
	for _, cause := range r.Causes[len(run.Causes):] {
		records = append(records, cause)
	}
	for _, summary := range r.Summaries {
		records = append(records, summary)
	}
	if len(r.Failures) > 0 {
		return records
	}
	return append(records, r.Completion(run))
}

// Completion is the last record of a run in which no workload failed.
func (r *Result) Completion(run *evidence.Run) evidence.Completion {
	completion := evidence.Completion{
		SHA256: run.Policy.Digests(), Samples: run.SampleCounts(), Verdict: r.Verdict,
		NoiseGate: evidence.Passed, RegressionGate: evidence.Passed,
	}
	if r.Policy.Gates.MaxCV == 0 {
		completion.NoiseGate = evidence.Off
	} else if len(r.Marked(evidence.Noisy)) > 0 {
		completion.NoiseGate = evidence.Failed
	}
	switch {
	case r.Gated() == 0:
		completion.RegressionGate = evidence.Off
	case r.Count(evidence.Regression) > 0:
		completion.RegressionGate = evidence.Failed
	case r.Count(evidence.Inconclusive) > 0:
		completion.RegressionGate = evidence.Undecided
	}
	return completion
}

// Under judges the same samples by other gates, which must select the same metrics.
func (r *Result) Under(g evidence.Gates) *Result {
	other := *r
	other.Policy.Gates = g
	other.Judge()
	return &other
}
