package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
)

var leakOutcomes = map[evidence.Mark]string{
	evidence.SharedLeak: "on both sides", evidence.Better: "fixed", evidence.Bounded: "bounded",
}

func leakTable(r *gate.Result) Table {
	t := Table{Title: "Leaks, per unit", Columns: slices.Concat([]Column{{"workload", 26}, {"metric", 17}},
		figures("reference", "candidate", "limit"), []Column{{"outcome", 19}})}
	for _, c := range r.Where(func(c evidence.Cell) bool {
		return c.Metric.IsLeak() && (c.Status == evidence.Regression || leakOutcomes[c.Mark] != "")
	}) {
		outcome := Entry{Text: leakOutcomes[c.Mark]}
		if c.Status == evidence.Regression {
			outcome = Entry{"fails", c.Status}
		} else if c.Held != nil {
			outcome.Text += " at " + c.Metric.Amount(*c.Held)
			t.Caption = "The amount in an outcome is what a bounded cache holds in all. It is no leak."
		}
		t.Add(c.Workload, string(c.Metric), Measured(c.Metric, c.Reference), Measured(c.Metric, c.Candidate),
			"+"+Measured(c.Metric, c.Limit))
		t.Rows[len(t.Rows)-1] = append(t.Rows[len(t.Rows)-1], outcome)
	}
	return t
}

func keptTable(causes []evidence.Cause) Table {
	t := Table{Title: "What was kept, per unit", Columns: append(byWorkload("objects", "bytes"), Column{"allocated in", 46})}
	for _, c := range causes {
		if c.Metric.IsLeak() {
			t.Add(c.Workload, metric.Digits(c.Objects), metric.Bytes.Amount(c.Bytes), placeOf(c))
		}
	}
	return t
}

// noteCaches adds the largest bounded cache to the headline, and names the failing leaks that could yet be caches.
func (d *Document) noteCaches(r *gate.Result) {
	var most float64
	var holder string
	var unsure []string
	for _, c := range r.Cells {
		if c.Held != nil && c.Metric == metric.LeakedBytes && *c.Held > most {
			most, holder = *c.Held, c.Workload
		}
		if c.Status == evidence.Regression && c.Metric.IsLeak() && c.Metric.Spec().Leak.OnHeap {
			if sample := r.Named(c.Workload).Cache.Candidate; sample == nil || sample.Units < gate.FullCacheUnits {
				unsure = append(unsure, c.Workload)
			}
		}
	}
	if holder != "" {
		d.Headline += fmt.Sprintf("; a bounded cache holds %s in %s", metric.Bytes.Amount(most), holder)
	}
	if unsure = slices.Compact(unsure); len(unsure) > 0 {
		d.note("Not run for long enough to fill a cache of 65,536 entries: %s. To rule one out, "+
			"select each alone and raise --leak-time.", joinSome(unsure, len(unsure)))
	}
}

// noteTooSlow names the workloads whose leak samples are too short to judge, or to catch an infrequent leak.
func (d *Document) noteTooSlow(r *gate.Result) {
	var uncounted, shortened []string
	var slowestUnit time.Duration
	for _, series := range r.Series {
		switch counts := series.Screening.Candidate; {
		case r.Incomplete || series.Failed || !gate.ChecksLeaks(r.Policy.Gates, series.Workload):
		case len(counts) == 0:
			uncounted, slowestUnit = append(uncounted, series.Name), max(slowestUnit, series.UnitTime())
		case counts[0].Units < gate.FullLeakUnits:
			shortened = append(shortened, fmt.Sprintf("%s (%d)", series.Name, counts[0].Units))
		}
	}
	if len(uncounted) > 0 {
		// A leak sample has a warm-up of the same length. Add a quarter in case the next run is slower.
		enough := (2 * gate.MinLeakUnits * slowestUnit * 5 / 4).Truncate(time.Second) + time.Second
		d.note("Too slow for a telling leak count of %d units: %s. Pass --leak-time %s, or --leaks=false.",
			gate.MinLeakUnits, strings.Join(uncounted, ", "), enough)
	}
	if len(shortened) > 0 {
		d.note("Leaks were counted over fewer than %d units, so rarer lumps go unseen, in: %s. A longer --leak-time counts more.",
			gate.FullLeakUnits, strings.Join(shortened, ", "))
	}
}
