//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/outcome"
)

// curveProbe writes what the browser made of a history's page into the title.
const curveProbe = `<iframe src="report.html" width="375" height="700"></iframe><script>
onload = () => {
  const page = frames[0].document, root = page.documentElement, box = mark => mark.getBoundingClientRect();
  page.querySelectorAll("details").forEach(fold => fold.open = true);
  const marks = [...page.querySelectorAll(".curve g text")];
  document.title = ["overflow", root.scrollWidth > root.clientWidth, "points", marks.length,
    "intervals", page.querySelectorAll(".curve g line").length, "rises", box(marks.at(-1)).top < box(marks[0]).top - 50,
    "scripts", page.scripts.length, "step", page.querySelector(".curve .step:last-of-type title").textContent.slice(13, 22)].join(" ");
}</script>`

// The plants are in bytes, which are exact on any machine. A unit of lua_to_go allocates about 32.
func TestHistory(t *testing.T) {
	t.Parallel()
	f, results := newFork(t).inCallbacks("if plantedSum++; plantedSum%64 == 0 { plantedBytes = make([]byte, plantedSize) }"), t.TempDir()
	var commits []string
	commit := func(subject, size string) {
		commits = append(commits, f.add("size.go", "package lua\n\nconst plantedSize = "+size+"\n").commit(subject))
	}
	for i, size := range []string{"0", "128", "256", "256 // Only a comment.", "384", "512", "missing"} {
		commit(fmt.Sprint("change ", i), size)
	}
	commit("<script>", "2048")
	history := func(tip string, more ...string) result {
		return embedbench(t, "history --metrics bytes --filter ^(lua_to_go|api_dense)$ --format json --results "+results,
			append([]string{"--repo", f.dir, commits[0] + ".." + tip}, more...)...)
	}
	untouched := f.untouched()

	if h := decode[outcome.History](history(commits[1]).exits(0)); h.Measured != 1 || len(h.Commits[0].Cells) == 0 {
		t.Errorf("%+v", h)
	}
	h := decode[outcome.History](history("main").exits(1))
	if len(h.Commits) != 7 || h.Commits[2].Skipped == "" || h.Commits[2].Broken || !h.Commits[5].Broken || h.Measured != 4 ||
		len(h.Curves) != 1 || len(h.Curves[0].Changes) != 2 {
		t.Fatalf("%+v", h)
	}
	drift, step := h.Curves[0].Changes[0], h.Curves[0].Changes[1]
	if drift.Kind != outcome.Drift || !slices.Equal(drift.Commits, []string{commits[1], commits[2], commits[4], commits[5]}) ||
		step.Kind != outcome.Jump || !slices.Equal(step.Commits, commits[6:]) || step.Ratio < 1.5 || step.Ratio > 1.7 {
		t.Errorf("%+v", h.Curves)
	}

	// The evidence is ordinary, and only a file that was cut short is taken again.
	path := filepath.Join(results, h.Commits[1].Evidence[0])
	embedbench(t, "report", path).exits(1).says("at " + commits[2][:12])
	check(t, os.Truncate(path, 5000))
	history("main", "--format=text").exits(1).says("1 new file", "lua_to_go:bytes ▂", "·█ +", "1 step and 1 drift", "does not compile")
	history(commits[6]).exits(2).says(`"verdict": "error"`, "does not compile")
	history(commits[0]).refuses("does not come after")
	embedbench(t, "history main").refuses("BASE..TIP")

	embedbench(t, "bisect lua_to_go --metrics bytes --repo", f.dir, "--good", commits[0], "--bad", commits[5]).exits(1).
		says("FIRST BAD COMMIT "+commits[2], "the rise was gradual")
	if o := embedbench(t, "bisect lua_to_go --metrics bytes --repo", f.dir, "--good", commits[5]); strings.Contains(o.stdout, "gradual") {
		t.Errorf("one step is called gradual: %s", o)
	}
	untouched()
	browse(t, history("main", "--format=html").exits(1).stdout, curveProbe, 1).
		says("overflow false points 5 intervals 5 rises true scripts 0 step &lt;script&gt;")
}

func TestHistoryByGoBenchmarks(t *testing.T) {
	t.Parallel()
	f := newFork(t)
	base := f.commit("base")
	f.atTopOf("mathlib.go", "mathSin", "L.Push(LString(fmt.Sprint(L.Get(1)))); L.Pop(1)").commit("no import")
	f.edit("mathlib.go", `"math"`, `"fmt"; "math"`).commit("the import")
	service := newService(t).add("testdata/rule.lua", "math.cos(1)").add("file_test.go", `package service
import ("os"; "testing"; lua "github.com/yuin/gopher-lua")
func BenchmarkFile(b *testing.B) {
	text, _ := os.ReadFile("testdata/rule.lua")
	state := lua.NewState()
	rule, _ := state.LoadString(string(text))
	for b.Loop() { state.Push(rule); state.Call(0, 0) }
}`)
	history := func() result {
		return service.run("history "+base+".. --package . --bench File --skip-tests --metrics allocs --results results --repo", f.dir)
	}
	history().exits(0).says("1 changed function not reached")
	service.add("testdata/rule.lua", "math.sin(1)")
	history().exits(1).says("1 step", "one of 2")
}
