package workloads

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
)

// A host is the embedding program's setup: its state options and its Lua source.
type host struct {
	options lua.Options
	program string
}

func newHost(profile, program string) host {
	return host{options: optionsOf(profile), program: program}
}

// Units store their states and tables here, so that escape analysis cannot keep them off the heap and hide their size.
var (
	escapedState *lua.LState
	escapedTable *lua.LTable
)

func (h host) fullState() *lua.LState {
	escapedState = lua.NewState(h.options)
	return escapedState
}

func (h host) minimalState() *lua.LState {
	h.options.SkipOpenLibs = true
	return h.fullState()
}

func (h host) load(state *lua.LState) *lua.LFunction {
	return abort.Must(state.Load(strings.NewReader(h.program), "workload.lua"))
}

// export runs the program and returns what it returns.
func (h host) export(state *lua.LState) lua.LValue { return call(state, h.load(state)) }

// call makes a protected call and returns its one result.
func call(state *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	abort.Check(state.CallByParam(lua.P{Fn: fn, NRet: 1, Protect: true}, args...))
	result := state.Get(-1)
	state.Pop(1)
	return result
}

// callForTwo makes a protected call and folds its two results.
func callForTwo(state *lua.LState, fn lua.LValue, args ...lua.LValue) checksum {
	abort.Check(state.CallByParam(lua.P{Fn: fn, NRet: 2, Protect: true}, args...))
	sum := blank.value(state.Get(-2)).value(state.Get(-1))
	state.Pop(2)
	return sum
}

func field(v lua.LValue, name string) lua.LValue {
	table, ok := v.(*lua.LTable)
	if !ok {
		abort.Failf("wrong result: want a table with the field %s, got a %s", name, v.Type())
	}
	return table.RawGetString(name)
}
