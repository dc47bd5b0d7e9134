package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/outcome"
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
		d.failures = []evidence.Failure{{Error: "the tip: " + h.Error}}
	} else {
		ofTip := Of(tip, nil)
		d.Facts, d.Findings, d.Notes, d.failures = ofTip.Facts, ofTip.Findings, ofTip.Notes, tip.Failures
		d.Facts = slices.DeleteFunc(d.Facts, func(f Fact) bool { return f.Label == "samples" })
		d.Headline = ofTip.Headline
		data.Accepted, data.Config, data.Unreached = list(tip.AcceptedCosts()), tip.Policy.Config, list(tip.Policy.Reach.Unreached())
	}
	kinds := map[outcome.MovementKind]int{}
	for _, curve := range h.Curves {
		for _, m := range curve.Changes {
			kinds[m.Kind]++
		}
	}
	d.Headline += fmt.Sprintf("; %s and %s in the %s up to the tip", counted(kinds[outcome.Jump], "step"), counted(kinds[outcome.Drift], "drift"),
		counted(len(h.Commits), "commit"))
	d.Facts = append(d.Facts, Fact{"results", fmt.Sprintf("%s, %s", h.Results, counted(h.Measured, "new file"))})
	d.Lead, d.curves = filled(sparklineTable(h), movementTable(h)), curvePlotsOf(h)
	d.noteSkipped(h)
	data.Headline = d.Headline
	d.data = data
	return d
}

// cellsAlong has a curve's cell at each commit. One that changes nothing has the cell
// before it, and one that could not be measured has nil.
func cellsAlong(h *outcome.History, curve outcome.Curve) (cells []*evidence.Cell) {
	latest := &evidence.Cell{Ratio: new(1.0)}
	for _, commit := range h.Commits {
		at := slices.IndexFunc(commit.Cells, func(c evidence.Cell) bool {
			return c.Workload == curve.Workload && c.Metric == curve.Metric
		})
		if at >= 0 {
			latest = &commit.Cells[at]
		} else if commit.Broken || commit.Skipped == "" {
			latest = nil
		}
		cells = append(cells, latest)
	}
	return cells
}

const sparklineWidth = 52

// sparkline has a bar for each commit, or for the last of every few if there are many. A dot is a commit without a ratio.
func sparkline(cells []*evidence.Cell) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	scale, every := axisFor(ratiosAlong(cells), farthestRatio), (len(cells)+sparklineWidth-1)/sparklineWidth
	var line []rune
	for group := range slices.Chunk(cells, every) {
		if c := group[len(group)-1]; c == nil {
			line = append(line, '·')
		} else {
			line = append(line, bars[int(math.Floor(scale.place(c.RatioOrInf())/100*float64(len(bars))))])
		}
	}
	return string(line)
}

// farthestRatio bounds the axis of a curve.
const farthestRatio = 100

func ratiosAlong(cells []*evidence.Cell) (ratios []float64) {
	for _, c := range cells {
		if c != nil {
			ratios = append(ratios, c.RatioOrInf())
		}
	}
	return ratios
}

func sparklineTable(h *outcome.History) Table {
	t := Table{Title: "What moved", Columns: []Column{{"cell", 36}, {"oldest to newest", sparklineWidth}, {Name: "tip"}}}
	for _, curve := range h.Curves {
		cells, atTip := cellsAlong(h, curve), ""
		if last := cells[len(cells)-1]; last != nil {
			atTip = changeOf(*last)
		}
		t.add(fmt.Sprintf("%s:%s", curve.Workload, curve.Metric), sparkline(cells), atTip)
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
				where = fmt.Sprintf("%s, from %.12s to %.12s", counted(len(m.Commits), "commit"), first, last)
			} else if first != last {
				where = fmt.Sprintf("one of %d, from %.12s to %.12s", len(m.Commits), first, last)
			}
			t.add(fmt.Sprintf("%s:%s", curve.Workload, curve.Metric), string(m.Kind), change(m.Ratio-1), where)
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
			d.note("At %.12s, %s failed: %.300s", commit.Commit, counted(len(commit.Failures), "workload"),
				strings.Join(strings.Fields(commit.Failures[0].Error), " "))
		}
	}
	if unchanged > 0 {
		d.note("Skipped %s in which the engine's code stays as it was.", counted(unchanged, "commit"))
	}
}
