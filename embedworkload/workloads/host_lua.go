package workloads

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
)

func init() {
	builtIn["string_patterns"] = luaFunction(func(seed int) checksum {
		return blank.integer(131604).text(fmt.Sprint("GET/orders/####4ada4124date2", seed))
	})
	builtIn["string_build"] = luaFunction(func(seed int) checksum {
		var parts []string
		for k := 1; k <= 8; k++ {
			parts = append(parts, fmt.Sprintf("k%d=%d/%d.5", k, seed+k, k))
		}
		text := strings.Join(parts, ";")
		return blank.integer(len(text)).text(text)
	})
	builtIn["lua_tables"] = luaFunction(func(seed int) checksum {
		return blank.integer(5456 + 528*seed).integer(251224)
	})
	builtIn["lua_calls"] = luaFunction(func(seed int) checksum {
		return blank.integer(34 + seed + 200).integer(seed + 54)
	})
	builtIn["error_paths"] = workload{gc: harness.GCAutomatic, prepare: errorPaths}
}

// seeds is how many different arguments a Lua function gets in turn.
const seeds = 10

// seeded is a job whose unit i runs with the seed i mod seeds.
func seeded(do func(seed lua.LValue) checksum, want unit) job {
	values := boxed(seeds)
	return repeat(func(i int) checksum { return do(values[i%seeds]) }, cycling(seeds, want))
}

func seededCalls(state *lua.LState, fn lua.LValue, want unit) job {
	return seeded(func(seed lua.LValue) checksum { return callForTwo(state, fn, seed) }, want)
}

// luaFunction is a workload whose program returns a function from a seed, 0 to 9, to two results.
func luaFunction(want unit) workload {
	return workload{gc: harness.GCAutomatic, prepare: func(h host) job {
		state := h.fullState()
		return seededCalls(state, h.export(state), want)
	}}
}

func errorPaths(h host) job {
	state := h.fullState()
	module := h.export(state)
	refuse, guard := field(module, "refuse"), field(module, "guard")
	reject := state.NewFunction(func(state *lua.LState) int {
		state.RaiseError("rejected %d", state.CheckInt(1))
		return 0
	})
	return seeded(
		func(seed lua.LValue) checksum {
			err := state.CallByParam(lua.P{Fn: refuse, Protect: true}, seed)
			refusal, ok := err.(*lua.ApiError) //nolint:errorlint // The engine returns it unwrapped.
			if !ok {
				abort.Failf("wrong result: want a Lua error, got %v", err)
			}
			return callForTwo(state, guard, reject, seed).value(field(refusal.Object, "code"))
		},
		func(seed int) checksum { return blank.flag(false).text(fmt.Sprint("rejected ", seed)).integer(seed) })
}
