//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/outcome"
)

// This file has the ways in which something old, or something that nobody was told of, could decide a verdict.

// dearSines has a base commit, and one in which math.sin allocates.
func dearSines(t *testing.T) (f fork, base string) {
	f = newFork(t)
	base = f.commit("base")
	f.add("planted.go", plantedSource).atTopOf("mathlib.go", "mathSin", "for range 4 { plantedBytes = make([]byte, 64) }").commit("sines")
	return f, base
}

func TestHistorySeesChangedData(t *testing.T) {
	t.Parallel()
	engine, base := dearSines(t)
	data := fork{t, t.TempDir()}
	service := newService(t).add("data_test.go", `package service
import ("os"; "testing"; lua "github.com/yuin/gopher-lua")
var name, _ = os.ReadFile(`+"`"+data.path("function.txt")+"`"+`)
func BenchmarkData(b *testing.B) {
	state := lua.NewState()
	rule, _ := state.LoadString("local t = {} math." + string(name) + "(1)")
	for b.Loop() { state.Push(rule); state.Call(0, 0) }
}`)
	data.add("rule.lua", `local f = math[io.open("function.txt"):read("*a")] return function() local t = {} f(1) end`)
	for _, work := range [][]string{{"--script", data.path("rule.lua")}, {"--package=.", "--bench=Data", "--skip-tests"}} {
		results := t.TempDir()
		history := func(function string) result {
			data.add("function.txt", function)
			return service.run("history "+base+".. --metrics allocs --benchtime 200x --format json --results "+results+" --repo",
				append([]string{engine.dir}, work...)...)
		}
		history("cos").exits(0)
		if again := decode[outcome.History](history("cos")); again.Measured != 0 {
			t.Errorf("%s: %d files were measured again", work, again.Measured)
		}
		history("sin").exits(1)
	}
}

func TestEngineThatCannotBeReadIsNoHost(t *testing.T) {
	t.Parallel()
	f, base := dearSines(t)
	f.add("go.mod", "<<<<<<< ours\n")
	newService(t).run("history "+base+".. --package . --bench New --metrics allocs --benchtime 9x --repo", f.dir).refuses("go.mod")
}

func TestCandidateThatLogsItsErrorsIsNoPass(t *testing.T) {
	t.Parallel()
	service := newService(t).add("logs_test.go", `package service
import ("log"; "testing")
func BenchmarkLogs(b *testing.B) {
	for p := newPricer(b); b.Loop(); { if _, err := p.Total(b.Context(), []Line{{"tea", 1}}); err != nil { log.Printf("%.80s", err) } }
}`).add("typo.go", "package service\nfunc init() {}\n")
	service.commit("first")
	service.edit("typo.go", "{}", `{ rule += " function total() return totl() end" }`).
		run(counted+"--bench Logs --skip-tests --benchtime 200x --reference-host .@main").
		refuses("the candidate printed", "attempt to call a non-function object")
}

func TestSetUpOfABenchmarkIsNotTimed(t *testing.T) {
	t.Parallel()
	f, _ := dearSines(t)
	service := newService(t).add("setup_test.go", `package service
import ("testing"; lua "github.com/yuin/gopher-lua")
func sine() { lua.NewState().DoString("math.sin(1)") }
func BenchmarkSineLoop(b *testing.B) { for sine(); b.Loop(); {} }
func BenchmarkSineReset(b *testing.B) { sine(); b.ResetTimer(); for range b.N {} }
func BenchmarkSineStop(b *testing.B) { for range b.N { b.StopTimer(); sine(); b.StartTimer() } }
func BenchmarkSineTimed(b *testing.B) { for b.Loop() { sine() } }`)
	found := decode[[]outcome.Coverage](service.run("list --function mathSin --package . --bench Sine --format json --engine", f.dir).exits(0))
	if timed := strings.Join(found[0].Workloads, " "); timed != "BenchmarkSineTimed" || len(found[0].SetUp) != 3 {
		t.Errorf("%+v", found)
	}
}

func TestAcceptedCostLapsesWithAServicesUpgrade(t *testing.T) {
	t.Parallel()
	service, first := newService(t), newFork(t).fatterTables()
	second := newFork(t).edit("value.go", "type LTable struct {", "type LTable struct {\n\tplanted [1024]byte")
	service.commit("first")
	service.add("embedbench.yaml", "accept: [{workload: BenchmarkNew, metric: bytes, ratio: 3, reason: Larger tables.}]").commit("accept")
	upgrade := func(to fork) result {
		return service.run("compare --package . --bench New --metrics bytes --max-bytes-ratio 1.01 --benchtime 9x --causes=false --candidate", to.dir)
	}
	upgrade(first).exits(0).says("in force")
	service.add("go.mod", read(t, service.path("go.mod"))+"replace "+upstream+` => "`+first.dir+"\"\n")
	upgrade(second).exits(1).says("lapsed")
	service.commit("the upgrade")
	upgrade(second).exits(1).says("lapsed")
}

func TestWorkloadThatTheReferenceGetsWrong(t *testing.T) {
	t.Parallel()
	const old, both = upstream + "@v0.0.0-20220504180219-658193537a64", "compare --metrics allocs --benchtime 1ms --format json --filter "
	const some = "^(lang_op_arithmetic|lang_string_captures|userdata)$"
	o := embedbench(t, both+some+" --candidate "+old+" --reference "+old).exits(0).has(evidence.Pass, "userdata:allocs")
	if skipped := decode[verdict](o).Skipped; len(skipped) == 0 || !strings.Contains(skipped[0].Reason, "the reference gets it wrong: wrong checksum") {
		t.Errorf("%+v", skipped)
	}
	embedbench(t, both+some+" --candidate "+old).refuses("candidate worker", "wrong checksum")
	wrong := newFork(t).edit("table.go", "func (tb *LTable) Len() int {", "func (tb *LTable) Len() int { return 7")
	embedbench(t, both+"^api_dense$ --candidate v1.1.2 --reference", wrong.dir).refuses("reference worker", "wrong checksum")
}

func TestPeakMemoryIsTheSameFromTmpfs(t *testing.T) {
	t.Parallel()
	inMemory, err := os.MkdirTemp("/dev/shm", "e2e-")
	if err != nil {
		t.Skip("there is no tmpfs:", err)
	}
	defer os.RemoveAll(inMemory)
	if probe := write(t, filepath.Join(inMemory, "probe"), "#!/bin/sh\n"); exec.Command(probe).Run() != nil {
		t.Skip("programs cannot run from /dev/shm")
	}
	peak := func(env ...string) float64 {
		return *execute(t, t.TempDir(), env, binary, strings.Fields("compare --candidate v1.1.2 --metrics peak_rss --max-time 1ms "+
			"--max-peak-rss-ratio 9 --filter retained_process --format json")...).cell("retained_process:peak_rss").Candidate
	}
	if usual, got := peak(), peak("TMPDIR="+inMemory); got > 1.5*usual {
		t.Errorf("%v bytes, against %v", got, usual)
	}
}
