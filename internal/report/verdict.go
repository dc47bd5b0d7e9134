package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
)

func headlineOf(r *gate.Result) string {
	gated, qualifying := Counted(r.Gated(), "gated cell"), r.IsQualification()
	leaks := len(r.Where(func(c evidence.Cell) bool { return c.Metric.IsLeak() && c.Status != evidence.Descriptive }))
	var headline string
	switch noisy := len(r.Marked(evidence.Noisy)); {
	case r.Verdict == evidence.Regression:
		headline = fmt.Sprintf("REGRESSION in %d of %s", r.Count(evidence.Regression), gated)
	case r.NothingAffected() && len(r.Policy.Reach.Changed)+len(r.Policy.Reach.OutsideFunctions) == 0:
		headline = "INCONCLUSIVE: the engines' code does not differ, so --affected ran nothing"
	case r.NothingAffected():
		headline = "INCONCLUSIVE: no selected workload reaches the change in a gated cell, so --affected judged nothing"
	case r.Verdict == evidence.Inconclusive && noisy > 0:
		headline = fmt.Sprintf("INCONCLUSIVE: too much noise in %s, so this qualified nothing", Counted(noisy, "cell"))
	case r.Verdict == evidence.Inconclusive && r.Count(evidence.Inconclusive) == 0:
		headline = fmt.Sprintf("INCONCLUSIVE: %s not shown; %s passed", Counted(len(r.NotShown()), "expected gain"), gated)
	case r.Verdict == evidence.Inconclusive:
		headline = fmt.Sprintf("INCONCLUSIVE: %d of %s undecided", r.Count(evidence.Inconclusive), gated)
	case r.Gated() == 0 && qualifying:
		return "SMOKE RUN: the workers ran and their checksums hold, but no gate was on, so this qualified nothing"
	case r.Gated() == 0:
		headline = "NOT GATED: no gate was on, so these figures only describe"
	case leaks > 0 && leaks < r.Gated():
		headline = fmt.Sprintf("PASS: %s and %s within their limits", Counted(r.Gated()-leaks, "gated cell"),
			Counted(leaks, "leak cell"))
	case r.Gated() == 1:
		headline = "PASS: 1 gated cell within its limit"
	default:
		headline = fmt.Sprintf("PASS: %s within their limits", gated)
	}
	if claims := len(r.Claims()); claims > 0 && r.Verdict == evidence.Pass {
		headline += "; " + Counted(claims, "expected gain") + " shown"
	}
	if qualifying && r.Verdict == evidence.Pass && !r.Qualified() {
		headline += "; this qualified nothing, as " + r.Looseness()
	}
	if unjudged := r.Count(evidence.Descriptive); unjudged > 0 && r.Gated() > 0 {
		headline += fmt.Sprintf("; %d not judged", unjudged)
	}
	if shard := r.Policy.Shard; shard != nil {
		headline += fmt.Sprintf(" (shard %d/%d only)", shard.Index, shard.Count)
	}
	if unreached := len(r.Policy.Reach.Unreached()); unreached > 0 {
		headline += "; " + Counted(unreached, "changed function") + " not reached"
	}
	if gate.SameSource(&r.Policy) {
		headline += "; both sides are the same source and settings"
	}
	return headline
}

func (d *Document) advise(r *gate.Result, undecided []evidence.Cell) {
	d.Notes = append(d.Notes, r.Remarks...)
	if r.Rejudged {
		d.note("Judged again with other limits than the run's own.")
	}
	for _, of := range side.Both {
		if r.Policy.Workers.Of(of).LinkerFlagsUnknown {
			d.note("The %s was built by hand with -trimpath, so its -ldflags are not in its build info and were not checked. "+
				"`embedbench build` records them.", of)
		}
	}
	for _, w := range r.Policy.Workloads {
		if w.ExtraUnits > 0 {
			d.note("The candidate was given %s extra work in %s.", percent(float64(w.ExtraUnits)/float64(w.Units)), w.Name)
		}
	}
	for _, o := range r.Policy.Gates.Overrides {
		d.note("%s has a ceiling of its own, %g.", o.Cell(), o.Ceiling)
	}
	for _, o := range r.Policy.Overruns {
		d.note("The candidate ran out of time in %s: it was stopped after %s, for work that takes the reference %s.",
			o.Workload, metric.Wall.Amount(float64(o.Limit)), metric.Wall.Amount(float64(o.Reference)))
	}
	if r.Policy.Rule.IgnoreScriptOutput {
		d.note("What the scripts return and print was not compared.")
	}
	d.noteTests(r.Policy)
	if r.Gated() > 0 {
		d.noteUnjudged(r)
	}
	if len(undecided) > 0 {
		d.note("To settle the undecided cells, raise --max-time or use a quieter machine; --filter gives them all the time. " +
			"A ratio at its very ceiling never settles: make the code faster, or accept the cost in embedbench.yaml.")
	}
	if uneven := r.Marked(evidence.Uneven); len(uneven) > 0 {
		d.note("Some of the candidate's processes cost far more than the rest in %s, so the ratio shown is that of the means.",
			strings.Join(mapCells(uneven, evidence.Cell.Name), ", "))
	}
	if slices.ContainsFunc(undecided, func(c evidence.Cell) bool { return c.Mark == evidence.CoarseClock }) {
		d.note("This machine's CPU clock moves in steps of %s, too coarse to pass the cpu cells of short samples. "+
			"Use another machine, or leave cpu out with --metrics.", r.Policy.Host.CPUClockStep)
	}
	if slices.ContainsFunc(undecided, func(c evidence.Cell) bool { return c.Mark == evidence.NoOverlap }) {
		d.note("This machine was too busy to run a thread on every core at once, so a lock could go unseen. " +
			"Stop other work on it, or set GOMAXPROCS to the number of cores that are free.")
	}
	if len(r.Marked(evidence.Noisy)) > 0 {
		d.note("To get within the noise guard, stop other work on the machine or raise --scale.")
	}
	d.noteTooSlow(r)
	if failing := r.Where(func(c evidence.Cell) bool {
		return c.Status == evidence.Regression &&
			!c.Metric.IsLeak()
	}); len(failing) > 0 {
		d.note("For more on why and since when, see `embedbench explain --help` and `embedbench bisect --help`.")
	}
}

func mapCells(cells []evidence.Cell, text func(evidence.Cell) string) []string {
	texts := make([]string, len(cells))
	for i, c := range cells {
		texts[i] = text(c)
	}
	return texts
}

func (d *Document) noteUnjudged(r *gate.Result) {
	var parts, locked []string
	for _, m := range metric.Gateable() {
		count := 0
		for _, c := range r.Cells {
			if c.Metric == m && c.Status == evidence.Descriptive {
				count++
				if c.Locked {
					locked = append(locked, c.Name())
				}
			}
		}
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%s of %s", m, Counted(count, "workload")))
		}
	}
	if g := r.Policy.Gates; g.Leaks != nil &&
		!slices.ContainsFunc(metric.Leaks(), func(m metric.Metric) bool { return gate.Selects(g, m) }) {
		parts = append(parts, "leaks")
	}
	if len(parts) > 0 {
		d.note("Not judged: %s.", strings.Join(parts, ", "))
	}
	if len(locked) > 0 {
		d.note("Locked cells among them: %s.", strings.Join(locked, ", "))
	}
}
