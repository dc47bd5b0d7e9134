package render

import (
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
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
	Shard       *workload.Shard             `json:"shard"`
	Cells       []evidence.Cell             `json:"cells"`
	Figures     []*evidence.Figure          `json:"figures"`
	ProgramSize *int64                      `json:"program_size"`
	Failures    []evidence.Failure          `json:"failures"`
	Skipped     []evidence.Skip             `json:"skipped"`
	Reach       *evidence.Reach             `json:"reach"`
	Unreached   []evidence.ChangedFunction  `json:"unreached"`
	Causes      []evidence.Cause            `json:"causes"`
	Reported    []outcome.ReportedMetric    `json:"reported"`
	Notes       []string                    `json:"notes"`
	Pinned      *outcome.Pinning            `json:"pinned"`
}

// nonNil keeps an empty list from becoming null.
func nonNil[T any](items []T) []T { return append([]T{}, items...) }

func jsonOf(d *report.Document) any {
	r := d.Result
	if r == nil {
		return d.Data
	}
	better, worse := r.Moved()
	data := resultData{
		Better: movesOf(better), Worse: movesOf(worse), Expected: nonNil(r.Claims()),
		Accepted: nonNil(r.AcceptedCosts()), Config: r.Policy.Config,
		Verdict: r.Verdict, Headline: d.Headline, Qualified: r.Qualified(), Incomplete: r.Incomplete, Rejudged: r.Rejudged,
		Provenance: r.Policy.Workers, Hosts: r.Hosts, Rule: r.Policy.Rule, Shard: r.Policy.Shard,
		Cells: r.Cells, Figures: nonNil(r.Figures), Failures: nonNil(r.Failures), Skipped: nonNil(r.Policy.Skipped),
		Reach: r.Policy.Reach, Unreached: nonNil(r.Policy.Reach.Unreached()),
		Causes: nonNil(r.Causes), Reported: nonNil(outcome.Reported(r.Series)), Notes: nonNil(d.Notes), Pinned: d.Pinned,
	}
	if r.Policy.ProgramSize > 0 {
		data.ProgramSize = &r.Policy.ProgramSize
	}
	return data
}

// A move is a cell's change in per cent, with its interval. Each is nil where it is infinite.
type move struct {
	Workload string        `json:"workload"`
	Metric   metric.Metric `json:"metric"`
	Percent  *float64      `json:"percent"`
	Low      *float64      `json:"low"`
	High     *float64      `json:"high"`
}

func movesOf(cells []evidence.Cell) []move {
	inPercent := func(ratio *float64) *float64 {
		if ratio == nil {
			return nil
		}
		return new(100 * (*ratio - 1))
	}
	moves := []move{}
	for _, c := range cells {
		moves = append(moves, move{c.Workload, c.Metric, inPercent(c.Ratio), inPercent(c.Low), inPercent(c.High)})
	}
	return moves
}
