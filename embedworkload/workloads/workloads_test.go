package workloads

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

// sharedPrograms are those not named after their workload.
var sharedPrograms = map[string]string{
	"compile_execute": "ledger", "retained_program_graph": "ledger", "shared_proto": "ledger",
	"retained_shared_protos": "ledger", "cold_start": "ledger",
	"go_to_lua": "sum_and_product", "context_call": "sum_and_product", "lua_over_go_numeric_table": "table_sum",
	"sandbox_request": "request", "pooled_request": "request",
	"coroutine_context": "coroutines", "retained_coroutines": "coroutines",
	"module_set": "module", "module_reload": "module", "lang_api_small_states": "language/api_growing_stack",
	"large_heap_requests": "server/graph", "retained_graph": "server/graph",
}

// folders has the folder of each family's programs, by the first word of their workloads' names.
var folders = map[string]string{"lang": "language", "growth": "growth", "program": "programs", "unique": "server", "parallel": "server"}

func programOf(tb testing.TB, workload string) string {
	prefix, rest, _ := strings.Cut(workload, "_")
	inFolder := workload
	if folder, ok := folders[prefix]; ok {
		inFolder = folder + "/" + rest
	}
	text, err := os.ReadFile("../../workloads/lua/" + cmp.Or(sharedPrograms[workload], inFolder) + ".lua")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		tb.Fatal(err)
	}
	return string(text)
}

var serve = harness.Worker{Prepare: Prepare}.Serve

func sampleRequest(t testing.TB, workload string, units int) harness.Request {
	return harness.Request{
		Protocol: harness.Protocol, Mode: "sample", Workload: workload, Program: programOf(t, workload), Units: units, Warmup: 1,
	}
}

func TestEveryWorkloadUnderEveryProfile(t *testing.T) {
	for name, w := range builtIn {
		for _, profile := range []string{"", "small", "growable"} {
			units := 13
			if w.gc == harness.GCEachUnit { // It is slow, and the others cover the profiles.
				if units = 2; profile != "" {
					continue
				}
			}
			t.Run(name+"@"+profile, func(t *testing.T) {
				req := sampleRequest(t, name, units)
				req.Profile = profile
				long, err := serve(req)
				if err != nil {
					t.Fatal(err)
				}
				req.Units--
				if short, err := serve(req); err != nil || short.Checksum == long.Checksum {
					t.Errorf("one unit fewer gives the same checksum %d, error %v", short.Checksum, err)
				}
				weighs := w.gc == harness.GCRetained || w.gc == harness.GCEachUnit
				if long.GCMode != w.gc || long.WallNS <= 0 || (long.RetainedBytes != 0) != weighs {
					t.Errorf("reply %+v", long)
				}
			})
		}
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*harness.Request){
		"suite protocol 5, not 4": func(r *harness.Request) { r.Protocol = 4 },
		"unknown mode":            func(r *harness.Request) { r.Mode = "race" },
		"unknown workload":        func(r *harness.Request) { r.Workload = "none" },
		"unknown profile":         func(r *harness.Request) { r.Profile = "huge" },
		"units must be positive":  func(r *harness.Request) { r.Units = 0 },
		"wrong checksum":          func(r *harness.Request) { r.Program = strings.Replace(r.Program, "120", "121", 1) },
	} {
		req := sampleRequest(t, "compile_execute", 2)
		spoil(&req)
		if _, err := serve(req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOneWrongValueIsNamed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		shape := wideTables(lua.NewState(lua.Options{SkipOpenLibs: true}))
		built, k := shape.build(0), 1+random.IntN(wideLength)
		wrong := []lua.LValue{lua.LNumber(-wideNumber(k)), lua.LNumber(wideNumber(k + 1)), lua.LNil, lua.LString("1"),
			lua.LFalse}[random.IntN(5)]
		built.RawSetInt(k, wrong)
		want := fmt.Sprintf("element %d of the table of unit 0 differs: read %s, expected %v", k, spell(wrong), wideNumber(k))
		if err := failureOf(func() { shape.read(built, 0) }); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
}

func failureOf(f func()) error {
	worker := harness.Worker{Describe: func() *harness.Description { f(); return nil }}
	_, err := worker.Serve(harness.Request{Protocol: harness.Protocol, Mode: "describe"})
	return err
}

func TestOneWrongValueChangesTheChecksum(t *testing.T) {
	entries := &walkEntries{}
	entries[2].index, entries[2].name = 2, "k2"
	seen := map[checksum]bool{}
	values := []lua.LValue{lua.LNumber(2), lua.LNumber(-2), lua.LNumber(2.5), lua.LString("2"), lua.LString("k3"), lua.LNil, lua.LFalse}
	for _, key := range values {
		for _, value := range values {
			seen[entries.fold(key, value)] = true
		}
	}
	if len(seen) != len(values)*len(values) {
		t.Errorf("%d entries have %d checksums", len(values)*len(values), len(seen))
	}
}

func TestWrongResultsSayWhichValue(t *testing.T) {
	for _, c := range []struct{ workload, old, new, want string }{
		{"compile_execute", "120", "121", "value 1 of the 2 that unit 0 reads differs: read 507, expected 505"},
		{"retained_program_graph", `"ledger"`, `"other"`, `value 2 of the 2 that unit 0 reads differs: read "other", expected "ledger"`},
		{"go_to_lua", "a + b, a * b", "a * b, a + b", "value 1 of the 2 that unit 0 reads differs: read 0, expected 3"},
		{"go_to_lua", "a * b", "a == 7 and {} or a * b", "unit 7 reads differs: read table, expected 21"},
		{"lua_to_go", `"up"`, `"down"`, `in turn 0 differs: read ("hp", "down", 0.5), expected ("hp", "up", 0.5)`},
		{"userdata", "record(turn)", "record(turn * 2)", "the loop counter that Go got differs: read 2, expected 1"},
		{"userdata", "return total", "return -total", "the result of a loop of 13 turns differs: read -78, expected 78"},
	} {
		req := sampleRequest(t, c.workload, 13)
		req.Program, req.Warmup = strings.Replace(req.Program, c.old, c.new, 1), 0
		if _, err := serve(req); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.workload, err, c.want)
		}
	}
}

func TestKeysAreNeverRepeated(t *testing.T) {
	keys, seen := &keyring{}, map[string]bool{}
	for range 3 {
		keys.renew(5000)
		for i := range 5000 {
			seen[keys.at(i)] = true
		}
	}
	if len(seen) != 15000 {
		t.Errorf("%d distinct keys of 15000", len(seen))
	}
}

func TestBatchesKeepTheirMemoryBound(t *testing.T) {
	req := sampleRequest(t, "state_minimal", 1)
	req.Mode, req.MaxUnits = "batches", 4
	answer, err := serve(req)
	if err != nil || answer.Units > 4 || len(answer.Batches) == 0 || answer.GCMode != harness.GCOff {
		t.Errorf("%d batches of %d units in mode %s, error %v", len(answer.Batches), answer.Units, answer.GCMode, err)
	}
}

func TestOnlyStretchesAreSpreadOverStates(t *testing.T) {
	for mode, want := range map[string][]int{"leaks": {320}, "sample": {80, 80, 80, 80}} { // A leak count needs one state.
		units := map[*lua.LState]int{}
		worker := harness.Worker{Prepare: func(harness.Request) harness.Job {
			sites := newCallSites(newHost("", programOf(t, "go_to_lua")), nil)
			return harness.Job{GC: harness.GCAutomatic, Run: func(count int) uint64 {
				harness.InStretches(count, 1, func(from, to int) { units[sites.current().state] += to - from })
				return 0
			}}
		}}
		_, err := worker.Serve(harness.Request{Protocol: harness.Protocol, Mode: mode, Units: 320})
		if got := slices.Collect(maps.Values(units)); err != nil || !slices.Equal(got, want) || units[nil] > 0 {
			t.Errorf("%s: the states ran %v units, want %v; error %v", mode, got, want, err)
		}
	}
}

func TestLuaLoopsGiveOneChecksumInAnyStretches(t *testing.T) {
	for _, name := range []string{"lua_to_go", "userdata"} {
		req := sampleRequest(t, name, 3*shortestLoop+5)
		whole := Prepare(req).Run(req.Units)
		if reply, err := serve(req); err != nil || reply.Checksum != whole {
			t.Errorf("%s: got %d and %v, want %d", name, reply.Checksum, err, whole)
		}
	}
}

// BenchmarkWorkload runs the same jobs under `go test -bench`. Batches bound the
// memory of staged keys, and of workloads that run with the collector off.
func BenchmarkWorkload(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(builtIn)) {
		b.Run(name, func(b *testing.B) {
			w := builtIn[name]
			if missing := missingAPI(w.needs, ""); missing != "" {
				b.Skip("the engine has no", missing)
			}
			job := Prepare(sampleRequest(b, name, 1))
			batch := cmp.Or(map[harness.GCMode]int{harness.GCOff: 1024, harness.GCRetained: 128}[w.gc], 1<<16)
			defer w.gc.Apply()()
			b.ReportAllocs()
			b.ResetTimer()
			for left := b.N; left > 0; left -= batch {
				job.Exercise(min(left, batch))
				if w.gc.PilesUp() {
					runtime.GC()
				}
			}
		})
	}
}
