//go:build unix

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/fake"
	"github.com/embedbench/embedbench/internal/history"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/render"
	"github.com/embedbench/embedbench/internal/report"
)

// curveProbe writes what the browser made of a history's page into the title.
const curveProbe = `<iframe src="report.html" width="375" height="700"></iframe><script>
onload = () => {
  const page = frames[0].document, root = page.documentElement, box = mark => mark.getBoundingClientRect();
  page.querySelectorAll("details").forEach(fold => fold.open = true);
  const marks = [...page.querySelectorAll(".curve g text")];
  document.title = ["overflow", root.scrollWidth > root.clientWidth, "points", marks.length,
    "intervals", page.querySelectorAll(".curve g line").length, "rises", box(marks.at(-1)).top < box(marks[0]).top - 50,
    "scripts", page.scripts.length, "step", page.querySelector(".curve .step:last-of-type title").textContent.slice(13, 26)].join(" ");
}</script>`

// Packages history and bisect test their searches on made-up engines. This shows that both work on real ones.
func TestHistoryAndBisectOnARealEngine(t *testing.T) {
	t.Parallel()
	f, results := newFork(t), t.TempDir()
	base := f.commit("base")
	f.add("broken.go", "package lua\n\nconst Broken = missing\n").commit("broken")
	f.remove("broken.go").add("README.md", "edited").commit("mended")
	guilty := f.allocatingCallbacks().commit("allocates")
	defer f.untouched()()
	h := decode[outcome.History](f.run("history "+base+".. --format json"+quick+"--results", results).exits(1))
	if len(h.Curves) != 2 || !slices.Equal(h.Curves[0].Changes[0].Commits, []string{guilty}) || !strings.Contains(h.Commits[0].Skipped, "does not compile") {
		t.Fatalf("%+v", h)
	}
	embedbench(t, "report", filepath.Join(results, h.Commits[2].Evidence[0])).exits(1).says("at " + guilty[:12])
	f.run("bisect lua_to_go --metrics allocs --good " + base).exits(1).says("FIRST BAD COMMIT " + guilty)
}

func TestHistoryPageInChromium(t *testing.T) {
	t.Parallel()
	engine := fake.NewEngine(t)
	base := engine.Commit("base")
	for _, traits := range []string{"a", "b", "b", "c", "d", "broken", "<script> lua_to_go=2"} {
		engine.Commit(traits)
	}
	h, err := history.Run(t.Context(), fake.Lab(t), fake.Request("^lua_to_go$"),
		history.Options{Repo: engine.Dir, Base: base, Tip: "main", Results: t.TempDir()})
	check(t, err)
	var page strings.Builder
	check(t, render.Write(&page, report.OfHistory(h.History, h.Tip), render.HTML, false))
	browse(t, page.String(), curveProbe, 1).says("overflow false points 5 intervals 5 rises true scripts 0 step with &lt;script&gt;")
}
