//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
)

func TestEngineAgainstItself(t *testing.T) {
	t.Parallel()
	const exact = "bytes,allocs,retained,leaked_objects,leaked_bytes,leaked_goroutines"
	path := filepath.Join(t.TempDir(), "evidence.jsonl")
	live := embedbench(t, "compare --candidate v1.1.1 --suite core --format json --metrics "+exact+" --output", path).exits(0).
		says("both sides are the same source and settings")
	ratios := 0
	for _, c := range decode[verdict](live).Cells {
		if c.Metric.Spec().Qualifies && c.Workload != "retained_process" && c.Pairs >= 15 && c.Low != nil {
			ratios++
		}
	}
	if ratios != 92 {
		t.Errorf("%d ratio cells", ratios)
	}
	if again := embedbench(t, "report --format json", path).exits(0); again.stdout != live.stdout {
		t.Errorf("report differs from the run: %s", again)
	}
	if strings.Contains(live.stderr, "\r") || strings.Contains(embedbench(t, "report", path).stdout, "\x1b") {
		t.Error("a bar or colour went to a log")
	}
}

func TestSlowCallback(t *testing.T) {
	t.Parallel()
	defer fork{t, plantedFork}.untouched()()
	path := filepath.Join(t.TempDir(), "evidence.jsonl")
	o := withPlant(t, "slow-callbacks", "compare --pairs 15 --filter ^lua_to_go$ --format json --output", path, fullLength).exits(1)
	run, links := evidenceOf(t, path), map[string]bool{}
	for _, layout := range slices.Concat(run.Layouts.Candidate, run.Layouts.Reference) {
		links[layout.SHA256] = true
	}
	if len(links) < 30 || len(links) != 2*len(run.Layouts.Candidate) {
		t.Errorf("%d distinct links in %d rounds", len(links), len(run.Layouts.Candidate))
	}
	o.has(evidence.Regression, "lua_to_go:wall", "lua_to_go:cpu").has(evidence.Pass, "lua_to_go:allocs")
	if causes := decode[verdict](o).Causes; len(causes) == 0 || causes[0].Function != "lua.plantedSpin" || causes[0].File != "planted.go" {
		t.Errorf("causes: %+v", causes)
	}
	explained := 0.0
	for _, c := range decode[verdict](o).Causes {
		explained += *c.Share
	}
	if measured := max(*o.cell("lua_to_go:wall").Ratio, *o.cell("lua_to_go:cpu").Ratio) - 1; explained > measured+1e-9 {
		t.Errorf("the causes of %v add up to %v", measured, explained)
	}
}

func TestSlowLoadFailsWithEveryFlagRaised(t *testing.T) {
	t.Parallel()
	withPlant(t, "slow-load", "compare --pairs 15 --leaks=false --causes=false --filter ^compile_execute$ --max-cpu-ratio 9 "+
		"--max-operation-wall-ratio 9 --max-bytes-ratio 9 "+
		"--max-allocs-ratio 9 --max-retained-ratio 9").
		exits(1).says("Failing cells", "compile_execute wall", "1.10 locked")
}

func TestSleepingEngineFailsOnWall(t *testing.T) {
	t.Parallel()
	withPlant(t, "sleeping-load", timed+"--filter ^compile_execute$").exits(1).has(evidence.Regression, "compile_execute:wall")
}

func TestFatterTable(t *testing.T) {
	t.Parallel()
	const line = "compare --causes=false --metrics bytes,allocs,retained --filter repeated_record|go_to_lua --format json --candidate"
	f := newFork(t).fatterTables()
	embedbench(t, line, f.dir).exits(1).
		has(evidence.Regression, "api_repeated_record:bytes", "retained_repeated_records:retained").
		has(evidence.Pass, "api_repeated_record:allocs", "go_to_lua:bytes").
		has(evidence.Descriptive, "go_to_lua:wall")
	embedbench(t, line, f.dir, "--ceiling", "api_repeated_record:bytes=2").exits(1).has(evidence.Pass, "api_repeated_record:bytes")
}

func TestEveryGateOff(t *testing.T) {
	t.Parallel()
	withPlant(t, "allocating-load", "compare --filter ^compile_execute$ --metrics allocs --max-cpu-ratio 0 --max-operation-wall-ratio 0 --max-bytes-ratio 0 "+
		"--max-allocs-ratio 0 --max-retained-ratio 0").exits(0).says("NOT GATED")
}

func TestOneWrongElement(t *testing.T) {
	t.Parallel()
	withPlant(t, "wrong-element", "compare --metrics bytes --filter wide_numeric_scan").
		refuses("candidate worker, api_wide_numeric_scan",
			"wrong checksum: element 700 of the table of unit 0 differs: read 100701.5, expected 100700.5")
	withPlant(t, "wrong-element", "compare --metrics bytes --filter wide_numeric_scan --reference", plantedFork).
		refuses("reference worker, api_wide_numeric_scan")
}

func TestNumbersFormattedThrough32Bits(t *testing.T) {
	t.Parallel()
	withPlant(t, "32-bit-text", "compare --metrics bytes --filter lang_edges_conversions").
		refuses("candidate worker, lang_edges_conversions",
			`tostring(1700000000000) differs: read "-807049216", expected "1700000000000"`)
	withPlant(t, "32-bit-text", "compare --metrics bytes --filter edge_values").
		refuses("candidate worker, edge_values", `read "-2147483648", expected "2147483648"`)
}

func TestWhatStatesShareFailsInParallel(t *testing.T) {
	t.Parallel()
	execute(t, t.TempDir(), append(switchOn(t, "shared-upper"), "GOMAXPROCS=2"), binary,
		"compare", "--filter", "parallel_strings", "--candidate", plantedFork).
		refuses("this happens only in parallel", "two states have the buffer")
}

func TestEngineMayPrint(t *testing.T) {
	t.Parallel()
	withPlant(t, "prints", "compare"+quick).exits(0)
}

func TestUsersGoSettingsDoNotReachTheWorkers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	own, _ := os.ReadFile(strings.TrimSpace(execute(t, dir, nil, "go", "env", "GOENV").stdout))
	env := []string{
		"GOENV=" + write(t, filepath.Join(dir, "env"), string(own)+"\nGOFLAGS=-buildvcs=true -mod=vendor\nGOAMD64=v3\nGOOS=plan9\n"),
		"GOWORK=" + write(t, filepath.Join(dir, "go.work"), "nonsense"), "GOARCH=wasm", "CGO_ENABLED=1", "GOEXPERIMENT=arenas", "GOGC=off",
	}
	execute(t, dir, env, binary, "build", "--candidate", "v1.1.2", "--layouts=3", "--out", "workers").exits(0)
	for _, name := range []string{"candidate", "reference", "candidate-layout-3", "manifest.json"} {
		if read(t, filepath.Join(dir, "workers", name)) != read(t, released(t, name)) {
			t.Errorf("%s differs from the one built without these settings", name)
		}
	}
}

func TestEngineThatDoesNotCompile(t *testing.T) {
	t.Parallel()
	embedbench(t, "compare --candidate", newFork(t).add("broken.go", "package lua\nvar x int = missing\n").dir).
		refuses("does not compile", "broken.go:2", "undefined: missing")
}
