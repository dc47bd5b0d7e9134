package workloads

import (
	"runtime"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

func init() {
	builtIn["state_full"] = workload{gc: harness.GCAutomatic, prepare: fullStates.cycled}
	builtIn["state_minimal"] = workload{gc: harness.GCOff, prepare: minimalStates.cycled}
	builtIn["state_minimal_gc_churn"] = workload{gc: harness.GCEvery64, prepare: minimalStates.churned}
	builtIn["retained_states_full"] = workload{gc: harness.GCRetained, prepare: fullStates.retained}
	builtIn["retained_states_minimal"] = workload{gc: harness.GCRetained, prepare: minimalStates.retained}
	builtIn["retained_process"] = workload{gc: harness.GCRetained, wholeHeap: true, prepare: fullStates.retained}
}

var standardLibraries = []string{"string", "table", "math", "os", "io", "coroutine", "package", "debug"}

type stateKind struct {
	open      func(host) *lua.LState
	libraries int
}

var (
	fullStates    = stateKind{host.fullState, len(standardLibraries)}
	minimalStates = stateKind{host.minimalState, 0}
)

// read shows that the state works and has the libraries that it should.
func (stateKind) read(state *lua.LState, i int) checksum {
	libraries := 0
	for _, name := range standardLibraries {
		if state.GetGlobal(name).Type() == lua.LTTable {
			libraries++
		}
	}
	state.Push(lua.LNumber(i))
	return blank.value(state.Get(-1)).integer(libraries)
}

func (k stateKind) want(i int) checksum { return blank.integer(i).integer(k.libraries) }

func (k stateKind) cycle(h host, i int) checksum {
	state := k.open(h)
	sum := k.read(state, i)
	state.Close()
	return sum
}

func (k stateKind) cycled(h host) job {
	return repeat(func(i int) checksum { return k.cycle(h, i) }, k.want)
}

func (k stateKind) churned(h host) job {
	return repeat(func(i int) checksum {
		sum := k.cycle(h, i)
		if (i+1)%64 == 0 {
			runtime.GC()
		}
		return sum
	}, k.want)
}

func (k stateKind) retained(h host) job {
	return retain(func(int) *lua.LState { return k.open(h) }, k.read, k.want)
}
