package main

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"
)

// sharedPrograms are those not named after their workload.
var sharedPrograms = map[string]string{
	"compile_execute": "ledger", "retained_program_graph": "ledger", "shared_proto": "ledger",
	"retained_shared_protos": "ledger", "cold_start": "ledger",
	"go_to_lua": "sum_and_product", "context_call": "sum_and_product", "lua_over_go_numeric_table": "table_sum",
	"sandbox_request": "request", "pooled_request": "request",
	"coroutine_context": "coroutines", "retained_coroutines": "coroutines",
	"module_set": "module", "module_reload": "module",
}

func programOf(tb testing.TB, workload string) string {
	text, err := os.ReadFile("../workloads/lua/" + cmp.Or(sharedPrograms[workload], workload) + ".lua")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		tb.Fatal(err)
	}
	return string(text)
}

func sampleRequest(t *testing.T, workload string, units int) request {
	return request{Protocol: suiteProtocol, Mode: "sample", Workload: workload, Program: programOf(t, workload), Units: units, Warmup: 1}
}

func TestEveryWorkloadUnderEveryProfile(t *testing.T) {
	for name, w := range workloads {
		for _, profile := range []string{"", "small", "growable"} {
			t.Run(name+"@"+profile, func(t *testing.T) {
				req := sampleRequest(t, name, 13)
				req.Profile = profile
				long, err := serve(req)
				if err != nil {
					t.Fatal(err)
				}
				req.Units = 12
				if short, err := serve(req); err != nil || short.Checksum == long.Checksum {
					t.Errorf("12 and 13 units give the checksum %d, error %v", short.Checksum, err)
				}
				if long.GCMode != w.gc || long.WallNS <= 0 || (long.LiveBytes != 0) != (w.gc == gcRetained) {
					t.Errorf("reply %+v", long)
				}
			})
		}
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*request){
		"suite protocol 5, not 4": func(r *request) { r.Protocol = 4 },
		"unknown mode":            func(r *request) { r.Mode = "race" },
		"unknown workload":        func(r *request) { r.Workload = "none" },
		"unknown profile":         func(r *request) { r.Profile = "huge" },
		"units must be positive":  func(r *request) { r.Units = 0 },
		"wrong checksum":          func(r *request) { r.Program = strings.Replace(r.Program, "120", "121", 1) },
	} {
		req := sampleRequest(t, "compile_execute", 2)
		spoil(&req)
		if _, err := serve(req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOneWrongValueChangesTheChecksum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		table := lua.NewState(lua.Options{SkipOpenLibs: true})
		shape := wideTables(table)
		built, k := shape.build(0), 1+random.IntN(wideLength)
		wrong := []lua.LValue{lua.LNumber(-wideNumber(k)), lua.LNumber(wideNumber(k + 1)), lua.LNil, lua.LString("1"), lua.LFalse}
		built.RawSetInt(k, wrong[random.IntN(len(wrong))])
		if shape.read(built, 0) == shape.want(0) {
			t.Fatalf("%v at %d went unseen", built.RawGetInt(k), k)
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

func TestWhenBatchesAreEnough(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		count               int
		measured, afterNext time.Duration
		want                bool
	}{
		{30, 900 * ms, 1000 * ms, false},
		{400, 499 * ms, 600 * ms, false},
		{31, 500 * ms, 600 * ms, true},
		{2, 1500 * ms, 2001 * ms, true},
	} {
		if got := enoughBatches(c.count, c.measured, c.afterNext); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestBatchesKeepTheirMemoryBound(t *testing.T) {
	req := sampleRequest(t, "state_minimal", 1)
	req.Mode, req.MaxUnits = "batches", 4
	answer, err := serve(req)
	if err != nil || answer.Units > 4 || len(answer.Batches) == 0 || answer.GCMode != gcOff {
		t.Errorf("%d batches of %d units in mode %s, error %v", len(answer.Batches), answer.Units, answer.GCMode, err)
	}
}

func TestSleepIsNotWaitingForACore(t *testing.T) {
	const nap = 200 * time.Millisecond
	start, clock := time.Now(), readThreadClock()
	time.Sleep(nap)
	if wait := clock.waitSince(); wait > time.Since(start)-nap/2 {
		t.Errorf("a sleep counted as %s of waiting", wait)
	}
}

// BenchmarkWorkload runs the same jobs under `go test -bench`. Batches bound the
// memory of staged keys, and of workloads that run with the collector off.
func BenchmarkWorkload(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(workloads)) {
		b.Run(name, func(b *testing.B) {
			w := workloads[name]
			if missing := missingAPI(w.needs, ""); missing != "" {
				b.Skip("the engine has no", missing)
			}
			j := w.prepare(newHost("", programOf(b, name)))
			batch := cmp.Or(map[gcMode]int{gcOff: 1024, gcRetained: 128}[w.gc], 1<<16)
			defer w.gc.apply()()
			b.ReportAllocs()
			b.ResetTimer()
			for left := b.N; left > 0; left -= batch {
				j.exercise(min(left, batch))
				if w.gc == gcOff || w.gc == gcRetained {
					liveHeap()
				}
			}
		})
	}
}
