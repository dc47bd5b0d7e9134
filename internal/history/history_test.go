package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/embedbench/embedbench/internal/audit"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/fake"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/history"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/render"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/synthetic"
	"github.com/embedbench/embedbench/internal/system"
)

// A project is an engine with some commits, and one folder of results.
type project struct {
	fake.Engine
	t       *testing.T
	request experiment.Request
	commits []string
	results string
}

func newProject(t *testing.T, traits ...string) *project {
	t.Parallel()
	p := &project{Engine: fake.NewEngine(t), t: t, request: fake.Request("^(lua_to_go|userdata)$"), results: t.TempDir()}
	for _, words := range traits {
		p.commits = append(p.commits, p.Commit(words))
	}
	return p
}

func (p *project) run() history.Result {
	p.t.Helper()
	options := history.Options{Repo: p.Dir, Base: p.commits[0], Tip: "main", Results: p.results}
	result, err := history.Run(p.t.Context(), fake.Lab(p.t), p.request, options)
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

// movements describes each step and drift, with the numbers of its commits.
func (p *project) movements(h history.Result) string {
	var all []string
	for _, curve := range h.Curves {
		for _, m := range curve.Changes {
			var numbers []int
			for _, commit := range m.Commits {
				numbers = append(numbers, slices.Index(p.commits, commit))
			}
			all = append(all, fmt.Sprintf("%s %s %.1f %v", curve.Workload, m.Kind, m.Ratio, numbers))
		}
	}
	return strings.Join(all, "; ")
}

func TestStepsDriftsAndSkippedCommits(t *testing.T) {
	p := newProject(t, "base", "lua_to_go=1.05", "lua_to_go=1.1", "lua_to_go=1.1", "lua_to_go=1.15", "lua_to_go=1.2", "broken",
		"lua_to_go=1.2 userdata=2")
	h := p.run()
	if got := p.movements(h); h.Verdict != evidence.Regression || got != "lua_to_go drift 1.2 [1 2 4 5]; userdata step 2.0 [6 7]" {
		t.Errorf("%s: %s", h.Verdict, got)
	}
	for format, want := range map[render.Format]string{
		render.Text: "1 step and 1 drift in the 7", render.Markdown: "Skipped 1 commit in which", render.HTML: "<polyline", render.JSON: `"broken": true`,
	} {
		var out strings.Builder
		err := render.Write(&out, report.OfHistory(h.History, h.Tip), format, false)
		if err != nil || !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
			t.Errorf("%v; want %q in:\n%s", err, want, &out)
		}
	}
}

func TestOnlyWhatIsNewOrDamagedIsMeasured(t *testing.T) {
	p := newProject(t, "base", "a", "b")
	wantMeasured := func(why string, want int) history.Result {
		h := p.run()
		if h.Measured != want || h.Verdict != evidence.Pass {
			t.Errorf("%s: %s with %d new files, want %d", why, h.Verdict, h.Measured, want)
		}
		return h
	}
	first := wantMeasured("at first", 2)
	wantMeasured("again", 0)
	p.Commit("c")
	wantMeasured("a new tip", 1)
	if err := os.Truncate(filepath.Join(p.results, first.Commits[0].Evidence[0]), 3000); err != nil {
		t.Fatal(err)
	}
	wantMeasured("a file cut short", 1)
	p.request.Gates.Ceilings[metric.Wall] = 1.05
	wantMeasured("another ceiling, for the tip and for the earlier tip", 2)
	p.request.Seed++
	wantMeasured("another seed", 3)
}

func TestCommitAtItsCeilingGetsOnlyItsFirstPairs(t *testing.T) {
	p := newProject(t, "base", "lua_to_go=1.1 noise=0.1", "tip")
	p.request.MaxTime = time.Hour
	first, err := audit.Open(filepath.Join(p.results, p.run().Commits[0].Evidence[0]))
	if err != nil || first.Verdict != evidence.Inconclusive || first.Named("lua_to_go").Taken() != gate.MinPairs {
		t.Errorf("%v: %+v", err, first)
	}
}

func TestCostThatComesWithAgeHasItsCommit(t *testing.T) {
	p := newProject(t, "base", "a", "late:userdata=2", "late:userdata=2 b")
	if got := p.movements(p.run()); got != "userdata step 2.0 [2]" {
		t.Error(got)
	}
}

func TestBrokenTipIsAnError(t *testing.T) {
	if h := newProject(t, "base", "a", "broken").run(); h.Verdict != evidence.Error || h.Error != "it does not compile" || len(h.Commits[0].Cells) == 0 {
		t.Errorf("%+v", h.History)
	}
}

func TestCommitThatMendsTheBuildIsMeasured(t *testing.T) {
	p := newProject(t, "base", "a")
	for _, comment := range []string{"// It is broken here.", ""} { // The functions are the same in both.
		p.Write("traits.go", "package lua\n\nfunc traits() string { return ` userdata=2 ` }\n"+comment)
		p.Git("commit", "--quiet", "--all", "--message=edit")
		p.commits = append(p.commits, p.Git("rev-parse", "HEAD"))
	}
	if got := p.movements(p.run()); got != "userdata step 2.0 [2 3]" {
		t.Error(got)
	}
}

func TestAnotherRunMayBeWritingInTheFolder(t *testing.T) {
	p := newProject(t, "base", "a")
	file, err := os.Create(filepath.Join(p.results, p.run().Commits[0].Evidence[0]))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if system.LockedByAnother(file); p.run().Measured != 1 {
		t.Error("the commit was not measured again")
	}
}

func TestFixedLeakIsAStep(t *testing.T) {
	p := newProject(t, "leaks:userdata=4", "leaks:userdata=4 other", "leaks:userdata=2", "fixed", "later")
	p.request.Gates.Leaks, p.request.LeakTime = synthetic.LeakLimits(), time.Second
	p.request.Gates.Metrics = []metric.Metric{metric.LeakedObjects}
	h := p.run()
	if got := p.movements(h); h.Verdict != evidence.Pass || got != "userdata step 0.5 [2]; userdata step 0.0 [3]" {
		t.Errorf("%s: %s", h.Verdict, got)
	}
	for _, commit := range h.Commits {
		for _, c := range commit.Cells {
			if c.Metric.IsLeak() && (c.Workload != "userdata" || c.Status == evidence.Inconclusive) {
				t.Errorf("%s has %+v", commit.Subject, c)
			}
		}
	}
	for _, format := range []render.Format{render.Text, render.Markdown, render.HTML} {
		var out strings.Builder
		err := render.Write(&out, report.OfHistory(h.History, h.Tip), format, false)
		if text := strings.Join(strings.Fields(out.String()), " "); err != nil || !strings.Contains(text, "2 steps") {
			t.Errorf("%v:\n%s", err, &out)
		}
	}
	if again := p.run(); again.Measured != 0 {
		t.Errorf("%d files were measured again", again.Measured)
	}
}
