//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// standIn is a real worker, except that it runs fault when asked for the userdata workload.
func standIn(t *testing.T, fault string) string {
	return write(t, filepath.Join(t.TempDir(), "worker"), fmt.Sprintf(`#!/bin/sh
request=$(cat)
real() { printf %%s "$request" | '%s'; }
case $request in
*'"workload":"userdata"'*) %s ;;
*) real ;;
esac
`, released(t, "reference"), fault))
}

func smokeWith(t *testing.T, reference, path string) []string {
	return append(strings.Fields(smoke), "-candidate", released(t, "candidate"), "-reference", reference, "-output", path)
}

func wantIncomplete(t *testing.T, path string) {
	t.Helper()
	if text := read(t, path); strings.Contains(text, `"completion"`) || !strings.Contains(text, `"type":"sample"`) {
		t.Errorf("want samples and no completion:\n%s", text)
	}
	embedbench(t, "report", path).refuses("INCOMPLETE", "without a completion", "line ", "Timing workloads")
}

func TestWorkerFaults(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ fault, flags, want string }{
		"hang": {"echo stuck; sleep 600", "-timeout 5s",
			"did not finish in 5s; if that is no hang or endless loop, raise --timeout the end of its log: stuck"},
		"crash":          {"seq 100000; echo last words >&2; exit 7", "", "100000 last words"},
		"killed":         {"kill -9 $$", "", "signal: killed"},
		"flood":          {"yes", "", "printed more than 64 MiB"},
		"endless reply":  {"cat /dev/zero >&3", "", "reply is over the limit of 1.0 MiB"},
		"garbage":        {`printf '\033[2Jgarbage\n' >&3`, "", "not that of a worker"},
		"other protocol": {`echo '{"protocol":4}' >&3`, "", "suite protocol 4"},
		"silence":        {"true", "", "without a reply"},
		"wrong gc_mode":  {"real 3>&1 | sed s/automatic/off/ >&3", "", `gc_mode is "off"`},
		"memory": {"exec awk 'BEGIN { s = \"x\"; while (length(s) < 2e8) s = s s; system(\"sleep 600\") }'",
			"-max-memory 100MiB", "raise --max-memory"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "evidence.jsonl")
			o := embedbench(t, c.flags, smokeWith(t, standIn(t, c.fault), path)...).refuses("reference worker, userdata", c.want)
			if len(o.stderr) > 16<<10 || strings.Contains(o.stderr, "\x1b") {
				t.Errorf("the log is unbounded or raw: %d bytes", len(o.stderr))
			}
			wantIncomplete(t, path)
		})
	}
}

func TestNotAWorker(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for path, want := range map[string]string{
		write(t, filepath.Join(dir, "text"), "some text"): "does not start", binary: "reference worker", dir: "is not a file",
	} {
		embedbench(t, "", smokeWith(t, path, filepath.Join(dir, "evidence.jsonl"))...).refuses(want)
	}
	embedbench(t, "measure --filter userdata --worker", standIn(t, "exit 7")).refuses("userdata", "exit status 7")
}

func TestStagedWorkerChangedMidRun(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "evidence.jsonl")
	embedbench(t, "", smokeWith(t, standIn(t, `real; chmod u+w "$0"; echo >> "$0"`), path)...).refuses("staged reference worker changed")
	wantIncomplete(t, path)
}

func TestWorkersGetAFixedEnvironment(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	worker := standIn(t, fmt.Sprintf(`real; env > '%s/env'; grep Cpus_allowed_list /proc/self/status > '%[1]s/cpus'; true`, dir))
	execute(t, dir, []string{"GOGC=1", "SECRET=x"}, binary, smokeWith(t, worker, "evidence.jsonl")...).exits(0)
	if env := read(t, filepath.Join(dir, "env")); !strings.Contains(env, "GOGC=100") ||
		!strings.Contains(env, "GOMAXPROCS=1") || strings.Contains(env, "SECRET") {
		t.Errorf("environment:\n%s", env)
	}
	cpus := read(t, filepath.Join(dir, "cpus"))
	if pinned := cpus != "" && !strings.ContainsAny(cpus,
		",-"); pinned != strings.Contains(read(t, filepath.Join(dir, "evidence.jsonl")), `"pinned":true`) {
		t.Errorf("the evidence disagrees with %q", cpus)
	}
}

func TestHangingCandidateIsBlamedAndFreesItsPartner(t *testing.T) {
	t.Parallel()
	f := newFork(t).inCallbacks("if plantedSum++; plantedSum == 4000 { plantedSleep(3600e9) }")
	out := filepath.Join(t.TempDir(), "workers")
	embedbench(t, "build --layouts 1 --out", out, "--candidate", f.dir).exits(0)
	embedbench(t, "qualify"+smoke+"--scale 0.01 --filter ^lua_to_go$ --timeout 3s --candidate", out+"/candidate", "--reference",
		out+"/reference").
		refuses("candidate worker, lua_to_go: it did not finish in 3s")
}

func TestKilledRunIsCleanedUpByTheNext(t *testing.T) {
	t.Parallel()
	dir, temporary := t.TempDir(), t.TempDir()
	env, started := []string{"TMPDIR=" + temporary}, filepath.Join(dir, "started")
	cmd, wait := start(t, dir, env, binary, smokeWith(t, standIn(t, "echo > '"+started+"'; exec sleep 5"), "killed.jsonl")...)
	await(t, started)
	check(t, cmd.Process.Kill())
	wait()
	before, _ := os.ReadDir(temporary)
	execute(t, dir, env, binary, append(smokeWith(t, released(t, "reference"), "next.jsonl"), "-filter", "userdata")...).exits(0)
	if after, _ := os.ReadDir(temporary); len(before) != 1 || len(after) != 0 {
		t.Errorf("the killed run left %v, and the next %v", before, after)
	}
}

func TestInterruptDuringProfilingKeepsTheVerdict(t *testing.T) {
	t.Parallel()
	// This engine says when it is being profiled, and then never ends.
	dir, own := t.TempDir(), script(t, "own.lua", "return function() return type(1) end")
	cmd, wait := start(t, dir, switchOn(t, "hangs-in-profiles"), binary,
		"compare", "--metrics=bytes", "--output=evidence.jsonl", "--candidate", plantedFork, "--script", own)
	await(t, filepath.Join(filepath.Dir(own), "profiling"))
	check(t, cmd.Process.Signal(syscall.SIGINT))
	wait().exits(1).says("REGRESSION")
	embedbench(t, "report", filepath.Join(dir, "evidence.jsonl")).exits(1).says("REGRESSION")
}

func TestSignalsLeaveNothingRunning(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			path, pidFile := filepath.Join(dir, "evidence.jsonl"), filepath.Join(dir, "pid")
			cmd, wait := start(t, dir, nil, binary, smokeWith(t, standIn(t, "sleep 600 & echo $! > '"+pidFile+"'; wait"), path)...)
			await(t, pidFile)
			check(t, cmd.Process.Signal(signal))
			wait().refuses("interrupted")
			wantIncomplete(t, path)

			pid, err := strconv.Atoi(strings.TrimSpace(read(t, pidFile)))
			check(t, err)
			for deadline := time.Now().Add(time.Minute); syscall.Kill(pid, 0) == nil; time.Sleep(10 * time.Millisecond) {
				if status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); strings.Contains(string(status), ") Z") {
					break // Dead, in a container whose first process reaps nothing.
				} else if time.Now().After(deadline) {
					t.Fatal("the worker's child is still running")
				}
			}
		})
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	dir, worker := t.TempDir(), standIn(t, "real")
	args := append([]string{"-c", `ulimit -f 30 && exec "$@"`, "sh", binary}, smokeWith(t, worker, "evidence.jsonl")...)
	execute(t, dir, []string{"TMPDIR=" + dir}, "sh", append(args, "-candidate", worker)...).
		refuses("cannot write the evidence", "free some space")
	wantIncomplete(t, filepath.Join(dir, "evidence.jsonl"))
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}

func TestTwoRunsAtOnce(t *testing.T) {
	t.Parallel()
	dir, env := t.TempDir(), []string{"EMBEDBENCH_CACHE=" + t.TempDir()}
	var waits []func() result
	for _, name := range []string{"one", "two"} {
		_, wait := start(t, dir, env, binary, strings.Fields("compare --candidate v1.1.2"+quick+"--output "+name)...)
		waits = append(waits, wait)
	}
	for i, name := range []string{"one", "two"} {
		waits[i]().exits(0)
		embedbench(t, "report", filepath.Join(dir, name)).exits(0)
	}
}
