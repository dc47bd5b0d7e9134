//go:build unix

package e2e

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/workload"
)

// newService is a temporary copy of the example, which embeds v1.1.1.
func newService(t *testing.T) fork {
	dir := filepath.Join(t.TempDir(), "my service")
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(checkout, "examples", "service"))))
	return fork{t, dir}
}

// run runs the binary in the folder, where it finds a go.work as it would for a user.
func (f fork) run(line string, more ...string) result {
	f.Helper()
	return execute(f, f.dir, []string{"GOWORK="}, binary, append(strings.Fields(line), more...)...)
}

// counted judges the exact counts of Go benchmarks.
const counted = "compare --package ./... --metrics bytes,allocs --format json "

func TestExampleServiceOnASlowerRenamedFork(t *testing.T) {
	t.Parallel()
	service, path := newService(t), filepath.Join(t.TempDir(), "evidence.jsonl")
	defer service.untouched()()
	engine := newFork(t).slowCallbacks().replaceAll(upstream, renamed).dir
	live := service.run("compare --package ./... --bench Total/lines=100 --pairs 15 --format json --output", path, "--candidate", engine).exits(1).
		has(evidence.Regression, "BenchmarkTotal/lines=100:wall", "BenchmarkTotal/lines=100:cpu").
		has(evidence.Pass, "BenchmarkTotal/lines=100:allocs").says(`"unit": "ns/line"`)
	if v := decode[verdict](live); len(v.Cells) != 8 || len(v.Causes) == 0 || v.Causes[0].Function != "lua.plantedSpin" {
		t.Errorf("%+v", v)
	}
	if again := embedbench(t, "report --format json", path).exits(1); again.stdout != live.stdout {
		t.Errorf("report differs from the run: %s", again)
	}
	embedbench(t, "report", path).says("reference "+upstream+" v1.1.1 in ", "(example.com/service)", "Reported by the benchmarks")
	if run := evidenceOf(t, path); run.Series[0].Method != workload.Turns || run.Policy.Tests == nil {
		t.Errorf("%+v, tests %+v", run.Series[0].Workload, run.Policy.Tests)
	}
	service.run("explain BenchmarkTotal/lines=100 --package ./... --bench Total --cpu-time 500ms --candidate", engine).exits(0).
		says("cpu in lua.plantedSpin")
}

// timers has a benchmark for each way to keep work out of the timer. Calls from Lua to Go are that work.
const timers = `package service

import ("os"; "testing"; "time")

var kept []byte
var ready bool

func TestMain(m *testing.M) { _, err := os.Stat("testdata/order.txt"); ready = err == nil; m.Run() }

func call(b *testing.B, p *Pricer) {
	if _, err := p.Total(b.Context(), []Line{{"tea", 1}}); err != nil || !ready { b.Fatal(err, ready) }
}

func BenchmarkReset(b *testing.B) {
	p := newPricer(b)
	for range b.N { call(b, p) }
	time.Sleep(5 * time.Millisecond)
	b.ResetTimer()
	for i := 0; i < b.N; i++ { if kept = make([]byte, 1024); i%4 == 0 { kept = make([]byte, 1024) } }
}

func BenchmarkStop(b *testing.B) {
	p := newPricer(b)
	for b.Loop() { b.StopTimer(); call(b, p); b.StartTimer(); kept = make([]byte, 64) }
}

func BenchmarkParallel(b *testing.B) {
	b.SetParallelism(3)
	b.RunParallel(func(pb *testing.PB) { for p := newPricer(b); pb.Next(); { call(b, p) } })
}

func BenchmarkNames(b *testing.B) {
	for _, name := range []string{"a b", "a b", "x/(y)", ""} {
		b.Run(name, func(b *testing.B) { for n := b.N; n > 0; n -= 1 { kept = make([]byte, 4096) } })
	}
}

func BenchmarkHelper(b *testing.B) { n := b.N; for range n { kept = make([]byte, 4096) } }

func BenchmarkSkips(b *testing.B) { b.Skip("no database") }
`

func TestBenchmarksMeanWhatTheyDoUnderGoTest(t *testing.T) {
	t.Parallel()
	service, path := newService(t).add("timers_test.go", timers).add("testdata/order.txt", ""), filepath.Join(t.TempDir(), "evidence.jsonl")
	service.add("offline/main_test.go", "package offline\nimport \"testing\"\nfunc TestMain(*testing.M) {}\n")
	// BenchmarkParallel makes a state for each core inside its timer, so the cores and the iterations are fixed.
	args := strings.Fields(counted + "--causes=false --benchtime 200x --ceiling BenchmarkParallel:allocs=1.01 " +
		"--bench ^Benchmark[^T][^e]|Reset|Helper")
	o := execute(t, service.dir, []string{"GOMAXPROCS=2"}, binary, append(args, "--output", path, "--candidate", newFork(t).allocatingCallbacks().dir)...).
		exits(1).has(evidence.Pass, "BenchmarkReset:allocs", "BenchmarkStop:allocs").has(evidence.Regression, "BenchmarkParallel:allocs").
		has(evidence.Pass, "BenchmarkNames/a_b:bytes", "BenchmarkNames/a_b#01:bytes", "BenchmarkNames/x/(y):bytes",
			"BenchmarkNames/#00:bytes").
		says("Skipped, not passed: BenchmarkSkips (it skips on the reference)")
	run := evidenceOf(t, path)
	units := float64(run.Named("BenchmarkReset").Units)
	if got, want := *o.cell("BenchmarkReset:allocs").Candidate, 1+math.Ceil(units/4)/units; math.Abs(got-want) > 0.02 {
		t.Errorf("%v allocations an iteration, want %v", got, want)
	}
	if got := *o.cell("BenchmarkStop:bytes").Candidate; got < 64 || got > 65 { // The runtime may add a little once.
		t.Errorf("%v bytes an iteration, want 64", got)
	}
	if stop := run.Named("BenchmarkStop").Samples.Candidate[0]; stop.UntimedNS == 0 || stop.UntimedNS >= stop.CPUNS {
		t.Errorf("%+v", stop)
	}
	// A loop that the build cannot hook takes no turns, whether its samples are short or only long.
	if run.Named("BenchmarkHelper").Method.SharesCore() || run.Named("BenchmarkParallel").Procs != 2 {
		t.Errorf("%+v", run.Policy.Workloads)
	}
}

// sideBenchmarks do different things if the engine has been changed to answer 1 for math.pi.
const sideBenchmarks = `package service

import ("os"; "testing"; lua "github.com/yuin/gopher-lua")

func changed() bool { state := lua.NewState(); state.DoString("return math.pi"); return state.ToNumber(-1) == 1 }

func TestPi(t *testing.T) { if changed() && os.Getenv("CRASH") == "" { t.Error("pi is 1") } }

func TestBroken(t *testing.T) { t.Fail() }

func TestCrash(*testing.T) { if changed() && os.Getenv("CRASH") != "" { os.Stdout.WriteString("last words"); os.Exit(3) } }

func BenchmarkSides(b *testing.B) {
	name := "gone"
	if changed() { name = "added" }
	b.Run(name, BenchmarkNew)
	b.Run("skips", func(b *testing.B) { if changed() { b.SkipNow() }; BenchmarkNew(b) })
	b.Run("fails", func(b *testing.B) { if changed() && b.N > 1 { b.Fatal("out of tea") }; for range b.N { changed() } })
	b.Run("sound", BenchmarkNew)
}
`

func TestNoBenchmarkOrTestIsLeftOutInSilence(t *testing.T) {
	t.Parallel()
	service := newService(t).add("sides_test.go", sideBenchmarks)
	run := func(flags string, env ...string) result {
		return execute(t, service.dir, append(env, switchOn(t, "wrong-pi")...), binary, append(strings.Fields(counted+flags), plantedFork)...)
	}
	run("--bench Sides --candidate").
		refuses("TestPi of example.com/service fails on the candidate alone", "pi is 1", "--skip-tests")
	run("--bench Sides --candidate", "CRASH=1").
		refuses("as a whole) of example.com/service fails on the candidate alone", "last words")
	run("--bench Sides/sound --reference").exits(0).says("fail on the reference", "TestBroken")

	o := run("--bench Sides --skip-tests --candidate").has(evidence.Pass, "BenchmarkSides/sound:allocs").
		refuses("BenchmarkSides/gone: there is no such benchmark", "BenchmarkSides/skips: the benchmark skips", "out of tea",
			"BenchmarkSides/added (the reference has no such benchmark)", "tests were not run")
	if failures := decode[verdict](o).Failures; len(failures) != 3 {
		t.Errorf("%+v", failures)
	}
}

const binding = "package binding\nimport lua \"" + upstream + "\"\nfunc Open() *lua.LState { return lua.NewState() }\n"

// usingBinding gives the service an internal package whose benchmark reaches the engine only through another module.
func (f fork) usingBinding() fork {
	return f.add("internal/rules/rules_test.go", "package rules_test\nimport (\"testing\"; \"example.com/binding\")\n"+
		"func BenchmarkOpen(b *testing.B) { for b.Loop() { binding.Open().Close() } }\n")
}

func (f fork) addBinding(dir string) fork {
	return f.add(dir+"/binding.go", binding).add(dir+"/go.mod", "module example.com/binding\ngo 1.27\nrequire "+upstream+" v1.1.1\n")
}

func TestHostShapes(t *testing.T) {
	t.Parallel()
	for name, shape := range map[string]func(f fork){
		"go.work and cgo": func(f fork) {
			if _, err := exec.LookPath("cc"); err != nil && os.Getenv("CI") == "" {
				f.Skip("there is no C compiler")
			}
			f.addBinding("../binding").add("../go.work", "go 1.27\nuse (\n\"./my service\"\n./binding\n)\n").
				add("internal/rules/c.go", "package rules\n// static int one(void) { return 1; }\nimport \"C\"\nvar One = C.one()\n")
		},
		"vendor": func(f fork) {
			f.addBinding("../binding").
				edit("go.mod", "go 1.27", "go 1.27\nrequire example.com/binding v1.0.0\nreplace example.com/binding => ../binding")
			execute(f, f.dir, nil, "go", "mod", "vendor").exits(0)
			f.remove("../binding", "go.sum")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			service := newService(t).usingBinding()
			shape(service)
			defer fork{t, filepath.Dir(service.dir)}.untouched()()
			engine := newFork(t).fatterTables().withReplaceLines()
			service.run("compare --package ./internal/... --metrics bytes --max-bytes-ratio 1.01 --causes=false --format json "+
				"--candidate", engine.dir).
				exits(1).has(evidence.Regression, "internal/rules.BenchmarkOpen:bytes")
		})
	}
}

func TestHostsThatAreRefused(t *testing.T) {
	t.Parallel()
	service := newService(t)
	for line, want := range map[string]string{
		"compare":                          "pass --package ./...",
		"list --package . --bench Nothing": "no benchmark that matches",
		"compare --package . --reference-host .@main": "needs a repository",
	} {
		service.run(line).refuses(want)
	}
	forkAt(t, service.path("../other")).replaceAll(upstream, renamed)
	service.add("both.go", "package service\nimport _ \""+renamed+"\"\n").
		edit("go.mod", "go 1.27", "go 1.27\nrequire "+renamed+" v1.0.0\nreplace "+renamed+" => ../other").
		run("compare --package . --candidate v1.1.2").refuses("would link two engines")
}

func TestChangeOfTheHostsOwnCode(t *testing.T) {
	t.Parallel()
	service := newService(t)
	good := service.commit("first")
	guilty := service.edit("service.go", "p.state.SetContext(ctx)", "p.state.SetContext(ctx)\naudit()").
		add("audit.go", "package service\nvar trail []byte\n//go:noinline\nfunc audit() { trail = make([]byte, 4096) }\n").commit("audit")
	defer service.untouched()()
	const one = " --package . --bench Total/lines=1$ --format json "
	o := service.run("compare --metrics bytes --reference-host .@HEAD~"+one).exits(1).
		has(evidence.Regression, "BenchmarkTotal/lines=1:bytes")
	if causes := decode[verdict](o).Causes; len(causes) != 1 || causes[0].Function != "service.audit" || causes[0].File != "audit.go" {
		t.Errorf("causes: %+v", causes)
	}
	search := decode[outcome.Bisection](service.run("bisect BenchmarkTotal/lines=1 --metrics bytes --good " + good + one).exits(1))
	if search.Suspects[0].Commit != guilty {
		t.Errorf("%+v", search)
	}

	budget := filepath.Join(t.TempDir(), "budget.yaml")
	service.run("measure --host .@HEAD~ --write-budget", append([]string{budget}, strings.Fields(one)...)...).exits(0)
	service.run("measure"+one+"--budget", budget).exits(1).has(evidence.Regression, "BenchmarkTotal/lines=1:bytes")
}

// The change is in a module that the fork brings with it, and in a package that its engine does not import.
func TestForksOwnBenchmarks(t *testing.T) {
	t.Parallel()
	const keeps = "\nvar kept []byte\nfunc Keep() { kept = make([]byte, 64) }\n"
	f := newFork(t).withReplaceLines().add("local/helper/keep.go", "package helper"+keeps).
		add("extra/keep.go", "package extra"+keeps).
		add("extra/keep_test.go", `package extra
import ("testing"; "example.com/helper"; lua "github.com/yuin/gopher-lua")
func BenchmarkExtra(b *testing.B) { for b.Loop() { Keep() } }
func BenchmarkHelper(b *testing.B) { for b.Loop() { helper.Keep() } }
func BenchmarkTable(b *testing.B) { for state := lua.NewState(); b.Loop(); { state.SetGlobal("t", state.NewTable()) } }
`)
	f.commit("upstream")
	f.fatterTables().add("later.go", "package lua\nvar Later = LTable{}.planted\n").
		edit("extra/keep.go", "64", "128").edit("local/helper/keep.go", "64", "128")
	defer f.untouched()()
	f.run("compare --package ./extra --metrics bytes --causes=false --reference .@main --format json").exits(1).
		has(evidence.Regression, "extra.BenchmarkExtra:bytes", "extra.BenchmarkHelper:bytes", "extra.BenchmarkTable:bytes")
}

func TestReferenceHostKeepsAWorkspaceThatGitIgnores(t *testing.T) {
	t.Parallel()
	service := newService(t).usingBinding().addBinding("../binding").add(".gitignore", "go.work\n").
		edit("go.mod", "go 1.27", "go 1.27\nrequire example.com/binding v0.0.0").
		add("go.work", "go 1.27\nuse (\n.\n../binding\n)\nreplace example.com/binding v0.0.0 => ../binding\n")
	service.commit("first")
	service.run("compare --package ./internal/... --metrics allocs --reference-host .@main").exits(0)
}
