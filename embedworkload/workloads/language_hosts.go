package workloads

import (
	"context"
	"errors"
	"os"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
)

// These workloads of the language suite do what hosts do with threads, types, modules and states.
func init() {
	builtIn["lang_api_threads"] = through(linear(2, 1), threads)
	builtIn["lang_api_userdata"] = through(linear(1, 1), userdataPerCall)
	builtIn["lang_api_metatables"] = through(linear(2, 1), metatables)
	builtIn["lang_api_modules"] = through(linear(1, 1), modules)
	builtIn["lang_api_calls"] = through(linear(0, 2), goCalls)
	builtIn["lang_api_chunks"] = through(linear(1, 1), chunks)
	builtIn["lang_api_libraries"] = workload{gc: harness.GCAutomatic, prepare: libraries}
	builtIn["lang_api_parallel_states"] = workload{gc: harness.GCAutomatic, prepare: parallelStates}
	builtIn["lang_api_small_states"] = growingStack(0)
	builtIn["lang_api_growing_stack"] = growingStack(48)
}

type threadsAPI interface {
	NewThread() (*lua.LState, context.CancelFunc)
	Resume(*lua.LState, *lua.LFunction, ...lua.LValue) (lua.ResumeState, error, []lua.LValue)
	Status(*lua.LState) string
	Yield(...lua.LValue) int
	XMoveTo(*lua.LState, int)
}

// threads drives a coroutine from Go. It makes a new one now and then, since that costs as much as a hundred resumes.
func threads(state *lua.LState, api threadsAPI) step {
	const resumesPerThread = 256
	state.SetGlobal("pause", state.NewFunction(func(thread *lua.LState) int {
		return as[threadsAPI](thread).Yield(thread.Get(1))
	}))
	body := host{program: "local n = ... while true do n = pause(n + 1) end"}.load(state)
	var thread *lua.LState
	resumes := 0
	return func(seed lua.LValue) float64 {
		if resumes%resumesPerThread == 0 {
			thread, _ = api.NewThread()
		}
		resumes++
		_, err, yielded := api.Resume(thread, body, seed)
		abort.Check(err)
		return asFloat(yielded[0]) + count(api.Status(thread) == "suspended")
	}
}

type typesAPI interface {
	NewTypeMetatable(string) *lua.LTable
	GetTypeMetatable(string) lua.LValue
	GetMetatable(lua.LValue) lua.LValue
	GetMetaField(lua.LValue, string) lua.LValue
	CallMeta(lua.LValue, string) lua.LValue
}

// userdataPerCall wraps a Go value anew for each call, as hosts do with a request.
func userdataPerCall(state *lua.LState, api typesAPI) step {
	api.NewTypeMetatable("request").RawSetString("__len", state.NewFunction(func(state *lua.LState) int {
		state.Push(state.CheckUserData(1).Value.(lua.LValue))
		return 1
	}))
	handler := host{program: "return #... + 1"}.load(state)
	return func(seed lua.LValue) float64 {
		request := state.NewUserData()
		request.Value = seed
		state.SetMetatable(request, api.GetTypeMetatable("request"))
		return asFloat(call(state, handler, request))
	}
}

func metatables(state *lua.LState, api typesAPI) step {
	object, class := state.NewTable(), api.NewTypeMetatable("class")
	var held lua.LValue
	class.RawSetString("__value", state.NewFunction(func(state *lua.LState) int {
		state.Push(held)
		return 1
	}))
	return func(seed lua.LValue) float64 {
		held = seed
		state.SetMetatable(object, api.NewTypeMetatable("class"))
		return asFloat(api.CallMeta(object, "__value")) +
			count(api.GetMetatable(object) == class, api.GetMetaField(object, "__none") == lua.LNil)
	}
}

type modulesAPI interface {
	Register(string, lua.LGFunction)
	PreloadModule(string, lua.LGFunction)
	SetFuncs(*lua.LTable, map[string]lua.LGFunction, ...lua.LValue) *lua.LTable
	FindTable(*lua.LTable, string, int) lua.LValue
	RegisterModule(string, map[string]lua.LGFunction) lua.LValue
}

func modules(state *lua.LState, api modulesAPI) step {
	root := state.NewTable()
	functions := map[string]lua.LGFunction{"get": func(state *lua.LState) int {
		state.Push(state.Get(lua.GlobalsIndex - 1)) // The first upvalue.
		return 1
	}}
	return func(seed lua.LValue) float64 {
		api.Register("nothing", doNothing)
		api.PreloadModule("nothing", doNothing)
		module, _ := api.FindTable(root, "service.module", 1).(*lua.LTable)
		return asFloat(call(state, field(api.SetFuncs(module, functions, seed), "get"))) +
			count(api.RegisterModule("service", functions).Type() == lua.LTTable)
	}
}

type callsAPI interface {
	Call(int, int)
	GPCall(lua.LGFunction, lua.LValue) error
	NewClosure(lua.LGFunction, ...lua.LValue) *lua.LFunction
	GetFEnv(lua.LValue) lua.LValue
	SetFEnv(lua.LValue, lua.LValue)
}

func goCalls(state *lua.LState, api callsAPI) step {
	total := 0.0
	add := func(state *lua.LState) int {
		total += asFloat(state.Get(1))
		return 0
	}
	return func(seed lua.LValue) float64 {
		total = 0
		closure := api.NewClosure(add, seed)
		api.SetFEnv(closure, api.GetFEnv(closure))
		state.Push(closure)
		state.Push(seed)
		api.Call(1, 0)
		abort.Check(api.GPCall(add, seed))
		return total
	}
}

type chunksAPI interface {
	DoString(string) error
	DoFile(string) error
}

func chunks(state *lua.LState, api chunksAPI) step {
	return func(seed lua.LValue) float64 {
		state.SetGlobal("n", seed)
		abort.Check(errors.Join(api.DoString("n = n + 1"), api.DoFile(os.DevNull)))
		return asFloat(state.GetGlobal("n"))
	}
}

// libraries opens the libraries of a sandbox again, without the far larger cost of a new state.
func libraries(h host) job {
	state := h.sandbox()
	loaded, _ := field(state.Get(lua.RegistryIndex), "_LOADED").(*lua.LTable)
	return seeded(func(seed lua.LValue) checksum {
		for _, library := range sandboxLibraries {
			loaded.RawSetString(library.name, lua.LNil)
			call(state, state.NewFunction(library.open), lua.LString(library.name))
		}
		return blank.value(call(state, field(state.GetGlobal("math"), "abs"), seed))
	}, linear(0, 1))
}

// parallelStates runs a state on each of four goroutines. With --procs, that shows what states contend for.
func parallelStates(h host) job {
	var workers [4]struct {
		callSite
		err error
	}
	for i := range workers {
		workers[i].state = h.fullState()
		workers[i].fn = h.export(workers[i].state)
	}
	return seeded(func(seed lua.LValue) checksum {
		var running sync.WaitGroup
		for i := range workers {
			running.Add(1)
			go func() {
				defer running.Done()
				workers[i].err = workers[i].state.CallByParam(lua.P{Fn: workers[i].fn, NRet: 1, Protect: true}, seed)
			}()
		}
		running.Wait()
		total := 0.0
		for _, w := range workers {
			abort.Check(w.err)
			total += asFloat(w.state.Get(-1))
			w.state.Pop(1)
		}
		return blank.number(total)
	}, linear(544, 64))
}

// growingStack is a workload whose unit recurses to a depth, in a new state whose stacks start small.
func growingStack(depth lua.LNumber) workload {
	return workload{gc: harness.GCAutomatic, prepare: func(h host) job {
		setOptions(&h.options, profiles["growable"])
		recurse := h.export(h.minimalState())
		return seeded(func(seed lua.LValue) checksum {
			state := h.minimalState()
			defer state.Close()
			return blank.value(call(state, recurse, recurse, seed, depth))
		}, linear(float64(depth), 1))
	}}.needing(func() string { return missingOption(profiles["growable"]) })
}
