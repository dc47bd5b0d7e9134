//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/outcome"
)

// atTopOf runs code first in one of the engine's library functions. It adds no type or variable.
func (f fork) atTopOf(file, function, code string) fork {
	line := "func " + function + "(L *LState) int {"
	return f.edit(file, line, line+"\n"+code)
}

const anAllocation = "L.Push(L.NewUserData()); L.Pop(1)"

func unreachedIn(o result) (names []string) {
	for _, f := range decode[verdict](o).Unreached {
		names = append(names, f.Name)
	}
	return names
}

func TestUnreachedAndAffected(t *testing.T) {
	t.Parallel()
	f := newFork(t).atTopOf("mathlib.go", "mathSin", anAllocation).atTopOf("oslib.go", "osClock", anAllocation).
		edit("auxlib.go", "func (ls *LState) CheckChannel(", "func seldom() {}\n\nfunc (ls *LState) CheckChannel(").
		atTopOf("mathlib.go", "mathCos", "if L.G.Registry.Append(LTrue); L.G.Registry.Len() == 2000 { seldom() }").
		atTopOf("tablelib.go", "tableInsert", "// Only a comment.\n").replaceAll(upstream, renamed)
	line := "compare --reference v1.1.2 --metrics allocs --causes=false --candidate"
	compare := func(flags string) result {
		return embedbench(t, line, append([]string{f.dir}, strings.Fields(flags)...)...)
	}

	compare("--filter ^userdata$").exits(0).says("; 4 changed functions not reached", "lua.mathSin mathlib.go:", "--script FILE")
	o := compare("--affected --format json").exits(1).has(evidence.Regression, "lang_math_trig:allocs").says("--affected left out")
	if v := decode[verdict](o); slices.ContainsFunc(v.Cells, func(c evidence.Cell) bool { return c.Workload != "lang_math_trig" }) ||
		!slices.Equal(unreachedIn(o), []string{"lua.osClock"}) {
		t.Errorf("%s", o)
	}
	compare("--affected --suite core").exits(3).says("no selected workload reaches the change")
	embedbench(t, "compare --affected --metrics retained --filter trig|retained_dense --reference v1.1.2 --candidate", f.dir).exits(3)
	compare("--affected --filter ^userdata$ --candidate-build tags=other").exits(0).says("left nothing out", "the build settings")

	// This script reaches the function only in its hundredth unit.
	clock := script(t, "clock.lua", "local n = 0 return function() n = n + 1 if n == 100 then os.clock() end end")
	if got := unreachedIn(compare("--format json --script " + clock).exits(0)); !slices.Equal(got, []string{"lua.seldom", "lua.mathCos", "lua.mathSin"}) {
		t.Errorf("a script leaves %v unreached", got)
	}

	dir := t.TempDir()
	for shard, code := range map[string]int{"1": 1, "2": 0} {
		compare("--affected --filter trig|arcs --shard " + shard + "/2 --output " + filepath.Join(dir, shard)).exits(code)
	}
	embedbench(t, "report", filepath.Join(dir, "1"), filepath.Join(dir, "2")).exits(1).
		says("; 1 changed function not reached", "left out 1 workload")
}

func TestUnreachedByGoBenchmarks(t *testing.T) {
	t.Parallel()
	f := newFork(t).atTopOf("baselib.go", "baseIpairs", anAllocation).atTopOf("mathlib.go", "mathSin", anAllocation)
	service := newService(t).add("idle_test.go", "package service\nimport \"testing\"\nfunc BenchmarkIdle(b *testing.B) { for b.Loop() {} }\n")
	o := service.run(counted+"--bench Idle|Total/lines=1$ --skip-tests --max-bytes-ratio 9 --max-allocs-ratio 9 --affected "+
		"--reference v1.1.2 --candidate", f.dir).exits(0).says("left out 1 workload, in which no changed function runs: BenchmarkIdle")
	if !slices.Equal(unreachedIn(o), []string{"lua.mathSin"}) {
		t.Errorf("%s", o)
	}
}

func TestOutOfTimeOnALargeInputIsARegression(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "evidence.jsonl")
	f := newFork(t).atTopOf("stringlib.go", "strReverse", "for len(L.CheckString(1)) > 1000 { }")
	live := embedbench(t, "compare --reference v1.1.2 --filter growth_strings --format json --output", path, "--candidate", f.dir).
		exits(1).has(evidence.Regression, "growth_strings:wall").says("ran out of time", `"unreached": []`)
	if again := embedbench(t, "report --format json", path).exits(1); again.stdout != live.stdout {
		t.Errorf("report differs from the run: %s", again)
	}
	embedbench(t, "report --format html", path).exits(1)
	embedbench(t, "report --max-operation-wall-ratio 0", path).exits(3)
}

// leftOut are the files of the libraries that reach outside the process.
var leftOut = regexp.MustCompile(`(^|/)(io|os|debug)lib\.go$`)

func TestWorkloadsRunMostFunctions(t *testing.T) {
	t.Parallel()
	all, run := 0, 0
	for _, f := range decode[[]outcome.Coverage](embedbench(t, "list --function . --engine v1.1.2 --format json").exits(0)) {
		// The literals in the init of vm.go are the opcodes.
		if f.File == "vm.go" && strings.Contains(f.Name, "init.func") && len(f.Workloads) == 0 {
			t.Errorf("no workload runs the opcode at vm.go:%d", f.Line)
		}
		if !leftOut.MatchString(f.File) {
			all, run = all+1, run+min(len(f.Workloads), 1)
		}
	}
	if t.Logf("%d of %d functions", run, all); 100*run < 90*all || all < 600 {
		t.Error("the workloads' units run under 90% of them")
	}
	embedbench(t, "list --engine v1.1.2 --suite language --function mathSin").exits(0).says("lang_math_trig", "1 of 1 function")
}

var coverBlock = regexp.MustCompile(`gopher-lua/(\S+):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d)`)

// reportsError marks a block of statements that only reports an error.
var reportsError = regexp.MustCompile(`\b(RaiseError|raiseError|ArgError|TypeError|raiseCompileError|TokenError|panic)\(`)

func TestWorkloadsRunMostStatements(t *testing.T) {
	t.Parallel()
	path, engine := filepath.Join(t.TempDir(), "cover.out"), newFork(t)
	execute(t, checkout+"/embedworkload", nil, "go", "test", "-coverpkg="+upstream+"/...", "-coverprofile="+path,
		"-run=TestEveryWorkloadUnderEveryProfile/@$", "./workloads").exits(0)
	all, run := 0, 0
	// Package cover refuses this profile: the generated parser has several blocks at one place.
	for _, block := range coverBlock.FindAllStringSubmatch(read(t, path), -1) {
		var from, to, statements, ran int
		_, err := fmt.Sscan(strings.Join(block[2:], " "), &from, &to, &statements, &ran)
		check(t, err)
		text, _ := os.ReadFile(engine.path(block[1]))
		lines := strings.Split(string(text), "\n")
		body := strings.Join(lines[min(from-1, len(lines)):min(max(from, to), len(lines))], "")
		if !leftOut.MatchString(block[1]) && !reportsError.MatchString(body) {
			all, run = all+statements, run+ran*statements
		}
	}
	if t.Logf("%d of %d statements", run, all); 100*run < 80*all || all < 4000 {
		t.Error("the workloads run under 80% of them")
	}
}
