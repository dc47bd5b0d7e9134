package workloads

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

func init() {
	builtIn["sandbox_request"] = workload{gc: harness.GCAutomatic, prepare: sandboxRequest}
	builtIn["pooled_request"] = workload{gc: harness.GCAutomatic, prepare: pooledRequest}
	builtIn["shared_proto"] = workload{gc: harness.GCAutomatic, needs: needsProtos, prepare: sharedProto}
	builtIn["retained_shared_protos"] = workload{gc: harness.GCRetained, needs: needsProtos, prepare: retainedSharedProtos}
}

var sandboxLibraries = []struct {
	name string
	open lua.LGFunction
}{{"", lua.OpenBase}, {"table", lua.OpenTable}, {"string", lua.OpenString}, {"math", lua.OpenMath}}

func (h host) sandbox() *lua.LState {
	escapedState = openSandbox(h.options)
	return escapedState
}

// openSandbox is safe to call from several goroutines.
func openSandbox(options lua.Options) *lua.LState {
	options.SkipOpenLibs = true
	state := lua.NewState(options)
	for _, library := range sandboxLibraries {
		call(state, state.NewFunction(library.open), lua.LString(library.name))
	}
	return state
}

func answerRequest(state *lua.LState, policy *lua.LFunction, id int) checksum {
	items := state.NewTable()
	for k, name := range [...]string{"bolt", "nut", "washer", "rivet"} {
		item := state.NewTable()
		item.RawSetString("name", lua.LString(name))
		item.RawSetString("price", lua.LNumber(k)+1.5)
		item.RawSetString("count", lua.LNumber(k))
		items.Append(item)
	}
	input := state.NewTable()
	input.RawSetString("id", lua.LNumber(id))
	input.RawSetString("user", lua.LString("ada"))
	input.RawSetString("items", items)
	state.SetGlobal("request", input)
	return callForTwo(state, policy)
}

func wantAnswer(id int) checksum {
	return blank.number(24.5 + float64(id)).text("ada:BOLT,NUT,WASHER,RIVET")
}

func sandboxRequest(h host) job {
	return repeat(func(i int) checksum {
		state := h.sandbox()
		defer state.Close()
		return answerRequest(state, h.load(state), i)
	}, wantAnswer)
}

func pooledRequest(h host) job {
	state := h.sandbox()
	policy := h.load(state)
	return repeat(func(i int) checksum { return answerRequest(state, policy, i) }, wantAnswer)
}

func instantiate(state *lua.LState, proto *lua.FunctionProto) lua.LValue {
	return call(state, as[protoAPI](state).NewFunctionFromProto(proto))
}

func sharedProto(h host) job {
	proto, state := h.load(h.minimalState()).Proto, h.fullState()
	return repeat(func(int) checksum { return readModule(instantiate(state, proto)) }, wantModule)
}

func retainedSharedProtos(h host) job {
	proto := h.load(h.minimalState()).Proto
	return retain(
		func(int) *lua.LState {
			state := h.minimalState()
			state.SetGlobal("module", instantiate(state, proto))
			return state
		},
		func(state *lua.LState, _ int) checksum { return readModule(state.GetGlobal("module")) },
		wantModule)
}
