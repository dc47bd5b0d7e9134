package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/workload"
)

// workloadColumn fits the longest built-in name.
var workloadColumn = Column{"workload", 31}

func byWorkload(names ...string) []Column {
	return append([]Column{workloadColumn}, figures(names...)...)
}

func (d *Document) layOutComparison(r *gate.Result) {
	d.Facts = append(d.Facts, Fact{"samples", samplesOf(r)})
	for _, kind := range workload.Kinds {
		d.Details = append(d.Details, nonEmpty(overview(r, kind))...)
	}
	if last := len(d.Details) - 1; last >= 0 {
		d.Details[last].Caption = "The candidate's cost per unit, and its ratio: ! fails, ? undecided, + worse, - better."
	}
	ratioCells := func(status evidence.Status) []evidence.Cell {
		return r.Where(func(c evidence.Cell) bool { return c.Status == status && !c.Metric.IsLeak() })
	}
	undecided := ratioCells(evidence.Inconclusive)
	if r.Incomplete || r.IsQualification() {
		undecided = nil // The noise table or the headline says why.
	}
	d.Findings = nonEmpty(
		cellTable("Failing cells", ratioCells(evidence.Regression)), lateTable(r.Marked(evidence.Late)),
		causeTable("Where the extra cost is", r.Causes, true),
		leakTable(r), keptTable(r.Causes),
		cellTable("Undecided cells", undecided), noiseTable(r))
	d.noteLongRuns(r)
	d.Headline = headlineOf(r)
	d.layOutMoves(r)
	d.noteCaches(r)
	d.layOutReach(r.Policy.Reach)
	d.layOutConfig(r.Policy.Config, r.AcceptedCosts())
	d.advise(r, undecided)
}

func samplesOf(r *gate.Result) string {
	var pairs []int
	var methods []string
	for _, series := range r.Series {
		if !series.Failed {
			pairs, methods = append(pairs, series.Taken()), append(methods, methodNames[series.Method])
		}
	}
	if len(pairs) == 0 {
		return "none"
	}
	each := Counted(slices.Max(pairs), "pair")
	if least := slices.Min(pairs); least < slices.Max(pairs) {
		each = fmt.Sprintf("%d to %s", least, each)
	}
	slices.Sort(methods)
	how := strings.Join(slices.Compact(methods), " or ")
	return fmt.Sprintf("%s, %s each, %s, seed %d", Counted(len(pairs), "workload"), each, how, r.Policy.Seed)
}

var methodNames = map[workload.Method]string{
	workload.Turns: "in turns", workload.Together: "together", workload.BackToBack: "back to back",
	workload.SideBySide: "side by side", workload.OneAtATime: "one at a time",
}

// overview has a row for each workload of a kind, and a column for each of their ratio metrics.
func overview(r *gate.Result, kind workload.KindSpec) Table {
	var listed []*evidence.Series
	var metrics []metric.Metric
	for _, series := range r.Series {
		if series.Kind == kind.Kind && series.Taken() > 0 && !series.Failed {
			listed, metrics = append(listed, series), series.Ratios()
		}
	}
	t := Table{Title: kind.Title, Columns: byWorkload(namesOf(metrics)...)}
	if len(metrics) > 5 {
		t.Columns[0].Width = 14 // The extra column of figures needs the room.
	}
	rows := map[string][]Entry{}
	for _, series := range listed {
		rows[series.Name] = append([]Entry{{Text: series.Name}}, make([]Entry, len(metrics))...)
		t.Rows = append(t.Rows, rows[series.Name])
	}
	for _, c := range r.Cells {
		column := slices.Index(metrics, c.Metric)
		if column < 0 || rows[c.Workload] == nil {
			continue
		}
		entry := Entry{Text: fmt.Sprintf("%4s%s", RatioOf(c, 2), signOf(c))}
		if !c.Metric.Spec().PerProcess || len(metrics) <= 2 { // There is no room for every amount.
			entry.Text = Measured(c.Metric, c.Candidate) + " " + entry.Text
		}
		if c.Status == evidence.Regression || c.Status == evidence.Inconclusive {
			entry.Tone = c.Status
		}
		rows[c.Workload][column+1] = entry
	}
	return t
}

func namesOf(metrics []metric.Metric) []string {
	names := make([]string, len(metrics))
	for i, m := range metrics {
		names[i] = string(m)
	}
	return names
}

func signOf(c evidence.Cell) string {
	switch {
	case c.FromZero:
	case c.Status == evidence.Regression:
		return "!"
	case c.Status == evidence.Inconclusive:
		return "?"
	case c.Mark == evidence.Worse || c.Mark == evidence.Uneven || c.Mark == evidence.Late:
		return "+"
	case c.Mark == evidence.Better:
		return "-"
	}
	return " "
}

func cellTable(title string, cells []evidence.Cell) Table {
	t := Table{Title: title, Columns: append([]Column{workloadColumn, {"metric", 8}},
		figures("reference", "candidate", "ratio", "interval")...)}
	t.Columns = append(t.Columns, Column{"ceiling", 12})
	for _, c := range cells {
		t.Add(c.Workload, string(c.Metric), Measured(c.Metric, c.Reference), Measured(c.Metric, c.Candidate),
			RatioOf(c, 3), IntervalOf(c), CeilingOf(c))
		t.Rows[len(t.Rows)-1][4].Tone = c.Status
	}
	return t
}

func noiseTable(r *gate.Result) Table {
	t := Table{Title: "Too noisy",
		Columns: append([]Column{workloadColumn, {"metric", 8}}, figures("reference CV", "candidate CV", "guard")...)}
	for _, c := range r.Marked(evidence.Noisy) {
		t.Add(c.Workload, string(c.Metric), percent(c.Distributions.Reference.CV), percent(c.Distributions.Candidate.CV),
			percent(r.Policy.Gates.MaxCV))
	}
	return t
}

func placeOf(c evidence.Cause) string {
	place := c.Function
	if c.File != "" {
		place = fmt.Sprintf("%s %s:%d", c.Function, c.File, c.Line)
	}
	if c.SetUp {
		return "set-up: " + place
	}
	return place
}

// causeTable lists the causes other than leaks. Each row names its cell if byCell is set, or else has both sides' costs.
func causeTable(title string, causes []evidence.Cause, byCell bool) Table {
	t := Table{Title: title, Caption: "Extra is a share of the reference's whole cost."}
	t.Columns = append(figures("reference", "candidate", "extra"), Column{"function", 66})
	if byCell {
		t.Columns = []Column{{"cell", 40}, {Name: "extra"}, {"function", 46}}
	}
	for _, c := range causes {
		extra := "new!"
		if c.Share != nil {
			extra = fmt.Sprintf("%+.0f%%", 100**c.Share)
		}
		switch {
		case c.Metric.IsLeak():
		case byCell:
			t.Add(c.Metric.Of(c.Workload), extra, placeOf(c))
		default:
			t.Add(c.Metric.Amount(c.Cost.Reference), c.Metric.Amount(c.Cost.Candidate), extra, placeOf(c))
		}
	}
	return t
}
