//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// kept is a file as an earlier release wrote it. Never regenerate these: add new ones.
func kept(name string) string { return filepath.Join(checkout, "e2e", "testdata", name) }

func TestSettingsAndHistoryOfTheSecondReleaseStillWork(t *testing.T) {
	t.Parallel()
	f, results := newFork(t).allocatingCallbacks(), filepath.Join(t.TempDir(), "history")
	f.run("compare --benchtime 5ms --config", kept("rule2/embedbench.yaml"), "--candidate", f.dir).exits(0).says("2 accepted costs", "rule ")

	check(t, os.CopyFS(results, os.DirFS(kept("rule2/history"))))
	earlier, _ := filepath.Glob(filepath.Join(results, "*.jsonl"))
	base := f.commit("base")
	f.fatterTables().commit("tables")
	f.run("history " + base + ".. --benchtime 5ms --results " + results + quick).exits(0)
	for i, path := range earlier {
		embedbench(t, "report", path).exits(1).says("REGRESSION", "lua_to_go:bytes")
		if read(t, path) != read(t, kept("rule2/history/"+filepath.Base(path))) || len(earlier) < 2 {
			t.Errorf("file %d of %d has changed", i, len(earlier))
		}
	}
}

func TestBenchstatComparesTheSides(t *testing.T) {
	t.Parallel()
	path := write(t, filepath.Join(t.TempDir(), "bench.txt"),
		embedbench(t, "report --format benchfmt", kept("schema2-compare.jsonl")).stdout)
	execute(t, checkout, nil, "go", "tool", "benchstat", "-col", "side", path).exits(0).
		says("│ reference │ candidate │", "vs base", "Workload/go_to_lua", "p=0.000")
}

// probe frames the page at a phone's width, and writes what the browser made of it into the title.
const probe = `<iframe src="report.html" width="375" height="700"></iframe><script>
onload = () => {
  const view = frames[0], page = view.document, root = page.documentElement, mark = page.querySelector(".cell text");
  page.querySelectorAll("details").forEach(fold => fold.open = true);
  document.title = ["overflow", root.scrollWidth > root.clientWidth, "fetched", view.performance.getEntriesByType("resource").length,
    "first", page.querySelector(".cell span").textContent, mark.textContent, "drawn", mark.getBoundingClientRect().width > 0,
    "pairs", page.querySelector("polyline").points.length >= 15, "background", view.getComputedStyle(page.body).backgroundColor].join(" ");
}</script>`

// needProgram skips a test on a machine that lacks a program, but never in CI.
func needProgram(t *testing.T, name string) {
	_, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(name, "is not on PATH")
	}
	check(t, err)
}

// browse opens a probe, which frames the page, in the dark (0) or the light (1) colour scheme.
func browse(t *testing.T, page, probe string, scheme int) result {
	needProgram(t, "chromium")
	dir := t.TempDir()
	write(t, filepath.Join(dir, "report.html"), page)
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " +
		"--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	// Chromium puts a socket in its temporary folder, whose path must be short.
	return execute(t, dir, []string{"TMPDIR=" + shared}, "chromium", append(args, "--user-data-dir="+t.TempDir(),
		fmt.Sprint("--blink-settings=preferredColorScheme=", scheme), "file://"+write(t, filepath.Join(dir, "probe.html"), probe))...).exits(0)
}

func TestPageInChromium(t *testing.T) {
	t.Parallel()
	page := embedbench(t, "report --format html", kept("schema2-compare.jsonl")).stdout
	for scheme, background := range []string{"rgb(18, 22, 27)", "rgb(255, 255, 255)"} {
		browse(t, page, probe, scheme).says("overflow false fetched 0 first go_to_lua:wall ▲ drawn true pairs true background " + background)
	}
}
