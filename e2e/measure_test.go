//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
)

func TestBudgetFromPinToFailure(t *testing.T) {
	t.Parallel()
	dir, own := t.TempDir(), script(t, "own.lua", "return function() return true end")
	budget, path := filepath.Join(dir, "budget.yaml"), filepath.Join(dir, "evidence.jsonl")
	measure := func(line string, more ...string) result {
		return embedbench(t, "measure --suite core --filter repeated_record|own --engine v1.1.2 --script "+own+" "+line, more...)
	}
	measure("--write-budget", budget).exits(0).says("PINNED", "cold_start", "module_set", "module_reload", "minimal_program")
	if text := read(t, budget); !strings.Contains(text, "own:allocs:\n    baseline: 0\n    budget: 0\n") {
		t.Errorf("a call that allocates nothing should be pinned at 0:\n%s", text)
	}
	if _, line, _ := strings.Cut(read(t, budget), "own:peak_rss:"); !strings.Contains(strings.SplitN(line, "severity:", 2)[1][:6], "warn") {
		t.Errorf("a script's peak memory should only warn:\n%s", line)
	}
	execute(t, dir, []string{"GOPROXY=off"}, binary, "measure", "--engine=v1.1.2", "--suite=core", "--script", own,
		"--filter=repeated_record|own|userdata", "--budget", budget).exits(0)

	live := measure("--budget", budget, "--engine", newFork(t).fatterTables().dir, "--output", path).
		exits(1).says("retained_repeated_records:retained 1.", "api_repeated_record:bytes", "% fail", "OVER BUDGET")
	if again := embedbench(t, "report", path).exits(1); again.stdout != live.stdout {
		t.Errorf("report differs from the run: %s", again)
	}
	write(t, own, "return function() return {} end")
	measure("--budget", budget).refuses("the digest of own", "--write-budget")
	measure("--write-budget", budget).exits(0).says("own:allocs 0 → ")
}

func TestProfilesSideBySide(t *testing.T) {
	t.Parallel()
	o := embedbench(t, "measure --filter states_minimal|gc_churn --profile default --profile small --profile growable --format "+
		"json --worker", released(t, "candidate")).
		exits(0).says(`"verified": false`, `"version": "v1.1.2"`, `"program_size": null`)
	figures := map[string]evidence.Figure{}
	for _, figure := range decode[verdict](o).Figures {
		figures[figure.Workload] = figure
	}
	size := func(profile string) float64 {
		return figures["retained_states_minimal"+profile].Of[metric.Retained].Median
	}
	if size("@growable") >= size("@small") || size("@small") >= size("") || figures["cold_start"].Batches != 15 ||
		figures["state_minimal_gc_churn"].Units%64 != 0 {
		t.Errorf("%+v", figures)
	}
}
