//go:build unix

package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
)

// The costs here are exact counts that begin after so many calls, and --benchtime is a count too.
// No verdict then depends on how far a machine gets in a second.

func TestCostThatComesWithAge(t *testing.T) {
	t.Parallel()
	const late = " --benchtime 1400000x --format json "
	path := filepath.Join(t.TempDir(), "evidence.jsonl")
	live := withPlant(t, "costs-with-age", "compare --metrics bytes --filter ^lua_to_go$"+late+"--output", path).exits(1)
	if c := live.cell("lua_to_go:bytes"); c.Mark != evidence.Late || *c.Early.Ratio > 1.01 || *c.Ratio < 2 {
		t.Errorf("%+v", c)
	}
	if causes := decode[verdict](live).Causes; len(causes) == 0 || causes[0].Function != "lua.plantedAge" {
		t.Errorf("causes: %+v", causes)
	}
	if again := embedbench(t, "report --format json", path).exits(1); again.stdout != live.stdout {
		t.Errorf("report differs from the run: %s", again)
	}
	embedbench(t, "report", path).says("Costs that appear only with age")
	withPlant(t, "costs-with-age", "explain lua_to_go --cpu-time 50ms"+late).exits(0).says("lua.plantedAge", `"mark": "late"`)
}

func TestScriptThatGoesWrongWithAge(t *testing.T) {
	t.Parallel()
	lua := script(t, "aged.lua", "local n = 0 return function() n = n + 1 return n > 3e6 and math.pi end")
	withPlant(t, "wrong-pi", "compare --metrics bytes --benchtime 3100000x --script", lua).refuses("different results")
}

// meanings are benchmarks that go test runs, and that a tool which starts each one afresh would not.
const meanings = `package service

import ("expvar"; "flag"; "fmt"; "net"; "os"; "runtime"; "testing"; "time")

var port = flag.String("port", "", "")
var kept []byte
var shared []int

func BenchmarkOnce(b *testing.B) {
	served := expvar.NewInt("served")
	for b.Loop() { served.Add(1) }
	if served.Value() != int64(b.N) || b.Elapsed() <= 0 { b.Fatal(served.Value(), b.N) }
	b.ReportMetric(1, "calls")
}

func BenchmarkSiblings(b *testing.B) {
	var sizes []int
	b.Run("fill", func(b *testing.B) { for range b.N { sizes = []int{64, 128} } })
	b.Run("use", func(b *testing.B) { for b.Loop() { for _, size := range sizes { kept = make([]byte, size) } } })
}

func BenchmarkFill(b *testing.B) { for b.Loop() { shared = []int{512} } }

func BenchmarkUse(b *testing.B) { for b.Loop() { kept = make([]byte, shared[0]) } }

func BenchmarkCores(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) { for pb.Next() { runtime.Gosched() } })
	b.ReportMetric(float64(runtime.GOMAXPROCS(0)), "procs")
}

func BenchmarkTicker(b *testing.B) {
	ticker := time.NewTicker(2 * time.Millisecond)
	defer ticker.Stop()
	for b.Loop() { <-ticker.C }
}

func BenchmarkPort(b *testing.B) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+*port)
	if err != nil || *port == "" { b.Fatal(err) }
	defer listener.Close()
	for range b.N { kept = make([]byte, 64) }
}

func BenchmarkFile(b *testing.B) {
	os.WriteFile(os.Getenv("FIXED_FILE"), nil, 0o600)
	for b.Loop() { kept = make([]byte, 64) }
}

func BenchmarkMistakes(b *testing.B) {
	b.Run("loopless", func(b *testing.B) { kept = make([]byte, 64) })
	b.Run("breaks", func(b *testing.B) { for i := 0; b.Loop() && i < 5; i++ {} })
	b.Run(fmt.Sprint(time.Now().UnixNano()), func(b *testing.B) { for b.Loop() {} })
}
`

func TestWhateverGoTestRunsRuns(t *testing.T) {
	t.Parallel()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	_, port, _ := net.SplitHostPort(free.Addr().String())
	check(t, free.Close())
	service, path := newService(t).add("meanings_test.go", meanings), filepath.Join(t.TempDir(), "evidence.jsonl")
	args := strings.Fields(counted + "--benchtime 4ms --bench Once|Siblings|Fill|Use|Cores|Ticker|Port|File --test-arg -port=" + port)
	o := execute(t, service.dir, []string{"GOMAXPROCS=3", "FIXED_FILE=" + path + ".fixed"}, binary, append(args, "--output", path)...).
		exits(0).says(`"unit": "calls"`, "address already in use", "each of its processes writes")
	for cell, want := range map[string]float64{"BenchmarkSiblings/use:bytes": 192, "BenchmarkUse:bytes": 512} {
		if got := *o.cell(cell).Candidate; got < want || got > want+1 {
			t.Errorf("%s is %v, want %v", cell, got, want)
		}
	}
	run := evidenceOf(t, path)
	if cores := run.Named("BenchmarkCores").Samples.Candidate[0].Reported["procs"]; cores != 3 {
		t.Errorf("RunParallel had %v Ps", cores)
	}
	if ticker := run.Named("BenchmarkTicker"); ticker.Method.SharesCore() || ticker.Long.Method.SharesCore() {
		t.Errorf("%+v", ticker.Workload)
	}

	service.run(counted+"--bench Mistakes").refuses("loopless ignores b.N", "its name changes between runs", "left its loop while b.Loop was true")
	service.run(counted + "--test-arg -test.cpu=4").refuses("use --procs")
	service.run(counted + "--benchtime 5").refuses("such as 5s or 100000x")
}

func TestLeakInABenchmark(t *testing.T) {
	t.Parallel()
	service := newService(t).add("leak_test.go", `package service
import "testing"
func BenchmarkN(b *testing.B) { p := newPricer(b); for range b.N { p.Total(b.Context(), nil) } }
func BenchmarkLoop(b *testing.B) { for p := newPricer(b); b.Loop(); { p.Total(b.Context(), nil) } }
`)
	service.commit("first")
	// The state is closed, and all of this gone, by the time the benchmark's function returns.
	service.edit("service.go", "p.state.SetContext(ctx)", "p.state.SetContext(ctx)\np.audit()").add("audit.go", `package service
type entry struct { earlier any; text [32]byte }
//go:noinline
func (p *Pricer) audit() { log := p.state.NewUserData(); log.Value = &entry{earlier: p.state.GetGlobal("log")}; p.state.SetGlobal("log", log) }
`)
	const line = "compare --package . --bench BenchmarkN$|Loop --reference-host .@main --metrics leaked_objects --benchtime 1ms --format json"
	o := service.run(line).exits(1).has(evidence.Regression, "BenchmarkN:leaked_objects", "BenchmarkLoop:leaked_objects")
	places := map[string]bool{}
	for _, cause := range decode[verdict](o).Causes {
		places[fmt.Sprint(cause.Workload, " ", cause.File)] = true
	}
	if !places["BenchmarkN audit.go"] || !places["BenchmarkLoop audit.go"] {
		t.Errorf("places: %v", places)
	}
}

func TestHostAtACommitGivesTheSameBinariesInEveryRun(t *testing.T) {
	t.Parallel()
	service, cache := newService(t), t.TempDir()
	service.commit("first")
	digest := func() string {
		path := filepath.Join(t.TempDir(), "evidence.jsonl")
		args := strings.Fields(counted + "--bench New --benchtime 1ms --reference-host .@main --output")
		execute(t, service.dir, []string{"EMBEDBENCH_CACHE=" + cache}, binary, append(args, path)...).exits(0)
		return evidenceOf(t, path).Policy.Workers.Reference.SHA256
	}
	if first, second := digest(), digest(); first != second {
		t.Error("the binaries differ, so no link can be cached")
	}
	if left, err := os.ReadDir(filepath.Join(cache, "embedbench-hosts")); err != nil || len(left) > 0 {
		t.Errorf("checkouts left: %v, %v", left, err)
	}
}
