package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/plot"
)

// historyData is the JSON form of a history.
type historyData struct {
	*outcome.History
	Headline  string                     `json:"headline"`
	Accepted  []evidence.AcceptedCost    `json:"accepted"`
	Unreached []evidence.ChangedFunction `json:"unreached"`
	Config    *evidence.Config           `json:"config"`
}

// OfHistory lays out a history. tip is the result of its last commit, or nil if that could not be compared.
func OfHistory(h *outcome.History, tip *gate.Result) *Document {
	d := &Document{Verdict: h.Verdict, Headline: "ERROR: the tip could not be compared"}
	data := historyData{History: h, Accepted: []evidence.AcceptedCost{}, Unreached: []evidence.ChangedFunction{}}
	if tip == nil {
		d.Failures = []evidence.Failure{{Error: "the tip: " + h.Error}}
	} else {
		ofTip := Of(tip, nil)
		d.Facts, d.Findings, d.Notes, d.Failures = ofTip.Facts, ofTip.Findings, ofTip.Notes, tip.Failures
		d.Facts = slices.DeleteFunc(d.Facts, func(f Fact) bool { return f.Label == "samples" })
		d.Headline = ofTip.Headline
		data.Accepted, data.Config = append(data.Accepted, tip.AcceptedCosts()...), tip.Policy.Config
		data.Unreached = append(data.Unreached, tip.Policy.Reach.Unreached()...)
	}
	kinds := map[outcome.MovementKind]int{}
	for _, curve := range h.Curves {
		for _, m := range curve.Changes {
			kinds[m.Kind]++
		}
	}
	d.Headline += fmt.Sprintf("; %s and %s in the %s up to the tip", Counted(kinds[outcome.SingleStep], "step"), Counted(kinds[outcome.Drift], "drift"),
		Counted(len(h.Commits), "commit"))
	d.Facts = append(d.Facts, Fact{"results", fmt.Sprintf("%s, %s", h.Results, Counted(h.Measured, "new file"))})
	d.Lead, d.History = nonEmpty(sparklineTable(h), movementTable(h)), h
	d.noteSkipped(h)
	data.Headline = d.Headline
	d.Data = data
	return d
}

func sparklineTable(h *outcome.History) Table {
	t := Table{Title: "What moved", Columns: []Column{{"cell", 36}, {"oldest to newest", plot.SparklineWidth}, {Name: "tip"}}}
	for _, curve := range h.Curves {
		cells, atTip := plot.CellsAlong(h, curve), ""
		if last := cells[len(cells)-1]; last != nil {
			atTip = ChangeOf(*last)
		}
		t.Add(curve.Metric.Of(curve.Workload), plot.Sparkline(cells), atTip)
	}
	return t
}

func movementTable(h *outcome.History) Table {
	t := Table{Title: "Steps and drifts", Columns: []Column{{"cell", 30}, {"kind", 5}, {Name: "change"}, {"commits", 50}}}
	subjects := map[string]string{}
	for _, commit := range h.Commits {
		subjects[commit.Commit] = commit.Subject
	}
	for _, curve := range h.Curves {
		for _, m := range curve.Changes {
			first, last := m.Commits[0], m.Commits[len(m.Commits)-1]
			where := fmt.Sprintf("%.12s %.200s", first, subjects[first])
			if m.Kind == outcome.Drift {
				where = fmt.Sprintf("%s, from %.12s to %.12s", Counted(len(m.Commits), "commit"), first, last)
			} else if first != last {
				where = fmt.Sprintf("one of %d, from %.12s to %.12s", len(m.Commits), first, last)
			}
			t.Add(curve.Metric.Of(curve.Workload), string(m.Kind), change(m.Ratio-1), where)
		}
	}
	return t
}

func (d *Document) noteSkipped(h *outcome.History) {
	unchanged := 0
	for _, commit := range h.Commits {
		switch {
		case commit.Broken:
			d.note("Skipped %.12s: %.400s", commit.Commit, commit.Skipped)
		case commit.Skipped != "":
			unchanged++
		case len(commit.Failures) > 0:
			d.note("At %.12s, %s failed: %.300s", commit.Commit, Counted(len(commit.Failures), "workload"),
				strings.Join(strings.Fields(commit.Failures[0].Error), " "))
		}
	}
	if unchanged > 0 {
		d.note("Skipped %s in which the engine's code stays as it was.", Counted(unchanged, "commit"))
	}
}
