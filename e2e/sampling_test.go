//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/workload"
)

// timed judges wall time alone, on the fewest layouts.
const timed = "compare --pairs 15 --metrics wall --causes=false --format json "

func TestEveryMethodCatchesASlowEngine(t *testing.T) {
	t.Parallel()
	slow := newFork(t).slowCallbacks().dir
	long := script(t, "long.lua", "return function() for i = 1, 3e5 do if i % 60 == 0 then type(i) end end end")
	for flags, want := range map[string]workload.Method{
		"--filter ^userdata$ --procs 2":                      workload.BackToBack,
		"--filter ^userdata$ --pin=false --wait-clock=false": workload.Turns,
		"--filter long --script " + long:                     workload.Together,
	} {
		path := filepath.Join(t.TempDir(), "evidence.jsonl")
		embedbench(t, timed+flags+" --candidate", slow, "--output", path).exits(1)
		run := evidenceOf(t, path)
		host, w := run.Policy.Host, run.Series[0]
		if want == workload.Together && (!host.Pinned || !host.WaitClock || w.Units > 15) {
			want = workload.Turns // This machine cannot tell the wait, or is so fast that the units are short.
		}
		off := strings.Contains(flags, "--pin=false")
		if w.Method != want || off && (host.Pinned || host.WaitClock || w.Samples.Candidate[0].WaitNS != 0) {
			t.Errorf("%s: method %s on %+v", flags, w.Method, host)
		}
		// Two workers on one core must each have waited for the other, and have left that out.
		if sample := w.Samples.Reference[0]; want == workload.Together && (sample.WaitNS == 0 || sample.NetWallNS() > sample.CPUNS*2) {
			t.Errorf("%s: %+v", flags, sample)
		}
	}
}

func TestBackgroundWorkIsPaidFor(t *testing.T) {
	t.Parallel()
	f := newFork(t).inLoad("go plantedSpin(1_000_000)")
	// Under a CPU limit, Linux reads a process's CPU clock in another way.
	args := append([]string{"-c", `ulimit -t 3600 && exec "$@"`, "sh", binary},
		strings.Fields(timed+"--filter ^compile_execute$ --candidate")...)
	execute(t, t.TempDir(), nil, "sh", append(args, f.dir)...).exits(1).has(evidence.Regression, "compile_execute:wall")
}

func TestSlowMinorityOfProcessesFails(t *testing.T) {
	t.Parallel()
	f := newFork(t).inCallbacks("if plantedSlow { plantedSpin(600) }").
		add("minority.go", "package lua\nimport \"math/rand/v2\"\nvar plantedSlow = rand.IntN(4) == 0\n")
	// Forty pairs have no slow process once in 100,000 runs.
	c := embedbench(t, timed+"--pairs 40 --max-time 10m --filter ^lua_to_go$ --candidate", f.dir).exits(1).cell("lua_to_go:wall")
	if d := c.Distributions.Candidate; d.Min > 2*c.Reference || d.Mean < 1.1*c.Reference {
		t.Errorf("want it to fail on its mean, though its best processes are sound: %+v", c)
	}
}

func TestHungrierProcessesFail(t *testing.T) {
	t.Parallel()
	const mapping = "m, _ := syscall.Mmap(-1, 0, 128<<10, 3, syscall.MAP_ANON|syscall.MAP_PRIVATE); clear(m)"
	for name, c := range map[string]struct{ imports, atStart, inNewState, flags, cell string }{
		"a table made at start-up": {"", "plantedKeep(64 << 20)", "",
			"--metrics bytes,allocs,retained --suite core --filter process|userdata", "retained_process:retained"},
		"memory outside the heap": {`import "syscall"`, "", mapping,
			"--metrics peak_rss --filter ^retained_states_minimal$", "retained_states_minimal:peak_rss"},
		"a laxer collector": {`import "runtime/debug"`, "debug.SetGCPercent(400)", "",
			"--metrics peak_rss --filter ^state_full$", "state_full:peak_rss"},
		"goroutines left running": {"", "", "if plantedSum++; plantedSum%500 == 0 { go func() { select {} }() }",
			"--metrics leaked_goroutines --filter ^state_minimal$", "state_minimal:leaked_goroutines"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFork(t).before("state.go", "var ls *LState", "plantedOpen()").
				add("hungry.go", "package lua\n"+c.imports+"\nfunc init() {"+c.atStart+"}\nfunc plantedOpen() {"+c.inNewState+"}\n")
			embedbench(t, "compare --causes=false --format json "+c.flags+" --candidate", f.dir).exits(1).has(evidence.Regression, c.cell)
		})
	}
}
