//go:build unix

package e2e

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/workload"
)

// timed judges wall time alone, on the fewest layouts.
const timed = "compare --pairs 15 --metrics wall --causes=false --format json "

func TestEveryMethodCatchesASlowEngine(t *testing.T) {
	t.Parallel()
	long := script(t, "long.lua", "return function() for i = 1, 3e5 do if i % 60 == 0 then type(i) end end end")
	for flags, want := range map[string]workload.Method{
		"--filter ^userdata$ --procs 2":                      workload.BackToBack,
		"--filter ^userdata$ --pin=false --wait-clock=false": workload.Turns,
		"--filter long --script " + long:                     workload.Together,
	} {
		path := filepath.Join(t.TempDir(), "evidence.jsonl")
		withPlant(t, "slow-callbacks", timed+"--benchtime 10ms "+flags, "--output", path).exits(1)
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
	// Under a CPU limit, Linux reads a process's CPU clock in another way.
	args := append([]string{"-c", `ulimit -t 3600 && exec "$@"`, "sh", binary},
		strings.Fields(timed+"--filter ^compile_execute$ --benchtime 5ms --candidate")...)
	execute(t, t.TempDir(), switchOn(t, "background-work"), "sh", append(args, plantedFork)...).
		exits(1).has(evidence.Regression, "compile_execute:wall")
}

func TestHungrierProcessesFail(t *testing.T) {
	t.Parallel()
	for plant, c := range map[string]struct{ cell, peakCause string }{
		"large-table":       {"retained_process:retained", ""},
		"maps-memory":       {"retained_states_minimal:peak_rss", "(not found in the Go heap: mapped memory?)"},
		"lax-collector":     {"state_full:peak_rss", "(the collector's setting: GOGC=400)"},
		"leaves-goroutines": {"state_minimal:leaked_goroutines", ""},
	} {
		name, m, _ := strings.Cut(c.cell, ":")
		o := withPlant(t, plant, "compare --format json --benchtime 500x --filter ^"+name+"$ --metrics "+m,
			"--causes="+strconv.FormatBool(c.peakCause != "")).exits(1).has(evidence.Regression, c.cell)
		if c.peakCause == "" {
			continue
		}
		causes, explained := decode[verdict](o).Causes, 0.0
		for _, cause := range causes {
			explained += *cause.Share
		}
		if len(causes) == 0 || causes[0].Function != c.peakCause || explained > *o.cell(c.cell).Ratio-1+1e-9 {
			t.Errorf("%s: causes %+v", plant, causes)
		}
	}
}
