package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
)

func headlineOf(r *gate.Result) string {
	gated, qualifying := counted(r.Gated(), "gated cell"), r.Policy.Rule.Kind == evidence.Fixed
	leaks := len(r.Where(func(c evidence.Cell) bool { return c.Metric.IsLeak() && c.Status != evidence.Descriptive }))
	var headline string
	switch noisy := len(r.Marked(evidence.Noisy)); {
	case r.Verdict == evidence.Regression:
		headline = fmt.Sprintf("REGRESSION in %d of %s", r.Count(evidence.Regression), gated)
	case r.Verdict == evidence.Inconclusive && noisy > 0:
		headline = fmt.Sprintf("INCONCLUSIVE: too much noise in %s, so this qualified nothing", counted(noisy, "cell"))
	case r.Verdict == evidence.Inconclusive:
		headline = fmt.Sprintf("INCONCLUSIVE: %d of %s undecided", r.Count(evidence.Inconclusive), gated)
	case r.Gated() == 0 && qualifying:
		return "SMOKE RUN: the workers ran and their checksums hold, but no gate was on, so this qualified nothing"
	case r.Gated() == 0:
		return "NOT GATED: no gate was on, so these figures only describe"
	case leaks > 0 && leaks < r.Gated():
		headline = fmt.Sprintf("PASS: %s and %s within their limits", counted(r.Gated()-leaks, "gated cell"), counted(leaks, "leak cell"))
	default:
		headline = fmt.Sprintf("PASS: %s within their limits", gated)
	}
	if unjudged := r.Count(evidence.Descriptive); unjudged > 0 {
		headline += fmt.Sprintf("; %d not judged", unjudged)
	}
	if shard := r.Policy.Shard; shard != nil {
		headline += fmt.Sprintf(" (shard %d/%d only)", shard.Index, shard.Count)
	}
	return headline
}

func (d *Document) advise(r *gate.Result, undecided []evidence.Cell) {
	if r.Rejudged {
		d.note("Judged again with other limits than the run's own.")
	}
	if r.Policy.Scale < 1 && r.Gated() > 0 {
		d.note("At scale %g, process start-up pulls cpu ratios towards 1, so this does not qualify a release.", r.Policy.Scale)
	}
	for _, w := range r.Policy.Workloads {
		if w.ExtraUnits > 0 {
			d.note("The candidate was given %s extra work in %s.", percent(float64(w.ExtraUnits)/float64(w.Units)), w.Name)
		}
	}
	for _, o := range r.Policy.Gates.Overrides {
		d.note("%s:%s has a ceiling of its own, %g.", o.Workload, o.Metric, o.Ceiling)
	}
	if r.Policy.Rule.IgnoreScriptOutput {
		d.note("What the scripts return and print was not compared.")
	}
	if r.Gated() > 0 {
		d.noteUnjudged(r)
	}
	if len(undecided) > 0 {
		d.note("To settle the undecided cells, raise --max-time or use a quieter machine; --filter gives them all the time. " +
			"A ratio at its very ceiling never settles: make the code faster, or accept the cost with --ceiling.")
	}
	if len(r.Marked(evidence.Noisy)) > 0 {
		d.note("To get within the noise guard, stop other work on the machine or raise --scale.")
	}
	if slow := r.Where(func(c evidence.Cell) bool { return c.Mark == evidence.TooSlow && c.Status != evidence.Descriptive }); len(slow) > 0 {
		names := slices.Compact(slices.Sorted(slices.Values(eachOf(slow, func(c evidence.Cell) string { return c.Workload }))))
		d.note("Too slow for a telling leak count of %d units: %s. Raise --leak-time, or pass --leaks=false.", gate.TellingUnits, strings.Join(names, ", "))
	}
	if failing := r.Where(func(c evidence.Cell) bool { return c.Status == evidence.Regression && !c.Metric.IsLeak() }); len(failing) > 0 {
		d.note("For more on why and since when, see `embedbench explain --help` and `embedbench bisect --help`.")
	}
}

func eachOf(cells []evidence.Cell, text func(evidence.Cell) string) []string {
	texts := make([]string, len(cells))
	for i, c := range cells {
		texts[i] = text(c)
	}
	return texts
}

func (d *Document) noteUnjudged(r *gate.Result) {
	var parts, locked []string
	for _, m := range catalog.Metrics {
		count := 0
		for _, c := range r.Cells {
			if c.Metric == m && c.Status == evidence.Descriptive {
				if count++; c.Locked {
					locked = append(locked, nameOf(c))
				}
			}
		}
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%s of %s", m, counted(count, "workload")))
		}
	}
	if g := r.Policy.Gates; g.Leaks != nil && !gate.Selects(g, catalog.LeakedObjects) && !gate.Selects(g, catalog.LeakedBytes) {
		parts = append(parts, "leaks")
	}
	if len(parts) > 0 {
		d.note("Not judged: %s.", strings.Join(parts, ", "))
	}
	if len(locked) > 0 {
		d.note("Locked cells among them: %s.", strings.Join(locked, ", "))
	}
}
