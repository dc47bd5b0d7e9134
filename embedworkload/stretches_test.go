package main

import (
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/allocs"
)

func TestStretchesCoverEveryUnitOnceAndEverDeeper(t *testing.T) {
	defer workload{}.steady()()
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		units, shortest := 1+random.IntN(5000), 1+random.IntN(300)
		next, depth, count := 0, 0, 0
		inStretches(units, shortest, func(from, to int) {
			now := runtime.Callers(0, make([]uintptr, 128))
			if from != next || to-from < min(shortest, units) || now <= depth {
				t.Fatalf("%d units by %d: %d to %d at depth %d follows %d at depth %d", units, shortest, from, to, now, next, depth)
			}
			next, depth, count = to, now, count+1
		})
		if next != units || units >= shortest*pageFrames && count != pageFrames {
			t.Fatalf("%d units by %d: %d stretches end at %d", units, shortest, count, next)
		}
	}
}

func TestOnlyStretchesTakeTurnsOnStates(t *testing.T) {
	want := func(shares ...int) {
		t.Helper()
		sites, units := newRota(newHost("", programOf(t, "go_to_lua")), nil), map[*lua.LState]int{}
		inStretches(320, 1, func(from, to int) { units[sites.current().state] += to - from })
		if got := slices.Collect(maps.Values(units)); !slices.Equal(got, shares) || units[nil] > 0 {
			t.Errorf("the states ran %v units, want %v", got, shares)
		}
	}
	want(320) // A leak count needs every unit on one state.
	defer workload{}.steady()()
	want(80, 80, 80, 80)
}

// An engine that allocates nothing must read as 0.
func TestSteadyingAllocatesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer workload{yieldEvery: 8}.steady()()
	if made := allocs.Least(5, func() { always(blank).times(1000) }); made.Objects != 0 {
		t.Errorf("allocated %+v", made)
	}
}

func TestLuaLoopsGiveOneChecksumInAnyStretches(t *testing.T) {
	for _, name := range []string{"lua_to_go", "userdata"} {
		const units = 3*shortestLoop + 5
		whole := workloads[name].prepare(newHost("", programOf(t, name))).run(units)
		if answer, err := serve(sampleRequest(t, name, units)); err != nil || answer.Checksum != whole {
			t.Errorf("%s: got %d and %v, want %d", name, answer.Checksum, err, whole)
		}
	}
}
