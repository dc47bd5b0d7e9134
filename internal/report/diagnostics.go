package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/side"
)

// OfCalibration lays out a calibration.
func OfCalibration(t *outcome.Calibration) *Document {
	table := Table{Title: "Timing on this machine", Columns: []Column{{"figure", 40}, {Name: "value"}, {"over", 44}}}
	outOf := func(n int, tally outcome.Tally) string { return fmt.Sprintf("%d of %d", n, tally.Total()) }
	const same = "the engine against itself"
	planted := percent(t.Share) + " extra work on one side"
	table.Add("RMS error of a ratio", percent(t.Error), same)
	table.Add("false alarms", outOf(t.Same.Failed, t.Same), same)
	table.Add("undecided", outOf(t.Same.Undecided, t.Same), same)
	table.Add("catches", outOf(t.Planted.Failed, t.Planted), planted)
	table.Add("passes", outOf(t.Planted.Passed, t.Planted), planted)
	table.Add("undecided", outOf(t.Planted.Undecided, t.Planted), planted)
	table.Add("smallest slowdown resolved", percent(t.Resolution), "the median workload")
	table.Add("smallest slowdown resolved", percent(t.WorstResolution), "the worst workload")
	table.Caption = fmt.Sprintf("Counts are of timing workloads, over %s. A slowdown is resolved when its interval clears 1; "+
		"one that is that much over the %.2f ceiling fails within the first pairs.", Counted(t.Repeats,
		"repeat"), gate.DefaultCeiling)

	d := &Document{
		Verdict: t.Verdict, Facts: factsOf(t.Policy, []evidence.Host{t.Policy.Host}), Findings: []Table{table}, Data: t,
	}
	d.Headline = "PASS: this machine judged every workload rightly"
	if t.Verdict != evidence.Pass {
		d.Headline = "INCONCLUSIVE: this machine did not judge every workload rightly"
		d.note("Raise --max-time, stop other work, or gate memory alone with `compare --metrics`.")
	}
	return d
}

// OfExplanation lays out where a workload's extra cost is.
func OfExplanation(e *outcome.Explanation) *Document {
	d := &Document{Facts: factsOf(e.Policy, []evidence.Host{e.Policy.Host}), Data: e}
	for _, spec := range metric.Table {
		isOther := func(c evidence.Cause) bool { return c.Metric != spec.Name }
		title := spec.Title
		if !spec.PerProcess {
			title += " per unit"
		}
		d.Findings = append(d.Findings, nonEmpty(
			causeTable("Extra "+title, slices.DeleteFunc(slices.Clone(e.Causes), isOther), false),
			causeTable("Savings in "+title, slices.DeleteFunc(slices.Clone(e.Savings), isOther), false))...)
	}
	for i := range max(len(d.Findings)-1, 0) {
		d.Findings[i].Caption = ""
	}
	d.Findings = append(d.Findings, nonEmpty(lateTable(e.Late))...)
	var largest []string
	for i, causes := range [][]evidence.Cause{e.Causes, e.Savings} {
		if len(causes) > 0 {
			c := slices.MaxFunc(causes, func(a, b evidence.Cause) int { return cmp.Compare(weightOf(a), weightOf(b)) })
			largest = append(largest, fmt.Sprintf("the largest %s is %s in %s", [...]string{"extra cost", "saving"}[i], c.Metric, c.Function))
		}
	}
	d.Headline = e.Workload + ": " + cmp.Or(strings.Join(largest, "; "), "no function costs the candidate noticeably more, or less")
	const noise = "Functions whose difference is within the profiles' noise are left out."
	switch {
	case e.CPUShown:
		d.note("The candidate used %s more CPU time. %s", percent(e.CPURatio-1), noise)
	case e.CPUSaved:
		d.note("The candidate used %s less CPU time. %s", percent(1-e.CPURatio), noise)
	default:
		d.note("The candidate's CPU time (%s) is not shown to differ, so no function is named for time.", change(e.CPURatio-1))
	}
	d.note("A longer --cpu-time shows smaller shares. Time spent asleep or blocked is in no profile.")
	if e.Out != "" {
		d.note("To see the profiles: go tool pprof -diff_base %q %q",
			outcome.ProfilePath(e.Out, side.Reference, "cpu"), outcome.ProfilePath(e.Out, side.Candidate, "cpu"))
	}
	return d
}

func weightOf(c evidence.Cause) float64 {
	if c.Share == nil {
		return 1
	}
	return math.Abs(*c.Share)
}

// OfBisection lays out a bisection.
func OfBisection(s *outcome.Bisection) *Document {
	d := &Document{Verdict: s.Verdict, Data: s}
	steps := func(title string, steps []outcome.Step) Table {
		t := Table{Title: title, Columns: []Column{{"commit", 12}, {"subject", 44}, {"outcome", 12}, {"worst cell", 24}}}
		for _, step := range steps {
			worst := ""
			if c := step.Worst; c != nil && c.Metric.IsLeak() {
				worst = fmt.Sprintf("%s %s", c.Metric, Measured(c.Metric, c.Candidate))
			} else if c != nil {
				worst = fmt.Sprintf("%s %s", c.Metric, RatioOf(*c, 3))
			}
			t.Add(step.Commit[:12], step.Subject, string(cmp.Or(step.Status, "skipped")), worst)
			t.Rows[len(t.Rows)-1][2].Tone = step.Status
		}
		return t
	}
	d.Findings = []Table{steps("Commits tried, each against the good one", s.Steps)}
	for _, step := range s.Steps {
		if step.Skipped != "" {
			d.note("Skipped %.12s: %.400s", step.Commit, step.Skipped)
		}
	}
	switch {
	case s.Verdict == evidence.Regression:
		d.Headline = fmt.Sprintf("FIRST BAD COMMIT %s %s", s.Suspects[0].Commit, s.Suspects[0].Subject)
	case s.Verdict == evidence.Pass:
		d.Headline = fmt.Sprintf("PASS: %s is within its limits at --bad, so there is nothing to find", s.Workload)
	case len(s.Suspects) > 0:
		d.Findings = append(d.Findings, steps("The first bad commit is one of these", s.Suspects))
		d.Headline = fmt.Sprintf("INCONCLUSIVE: the first bad commit is one of %d, which were skipped or undecided but for one",
			len(s.Suspects))
	default:
		d.Headline = "INCONCLUSIVE: the two ends cannot be told apart; raise --max-time, or tighten a --max-* flag"
	}
	if rise := s.Gradual; rise != nil {
		d.Headline += "; the rise was gradual"
		d.note("The rise was gradual, so no one commit is to blame: %s was at %s before it crossed the ceiling, and is at %s "+
			"at the bad end. `embedbench history GOOD..BAD` shows each commit's part.", rise.Metric, change(rise.Before-1),
			change(rise.Whole-1))
	}
	d.Facts = configFacts(s.Config)
	d.layOutConfig(s.Config, s.Accepted)
	return d
}
