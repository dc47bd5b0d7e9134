package workloads

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

// These workloads of the language suite read and write values through the Go API. Each
// names the methods that it covers in an interface, so an engine without one is skipped.
func init() {
	builtIn["lang_api_checks"] = through(linear(11, 3), checks)
	builtIn["lang_api_options"] = through(linear(17, 3), options)
	builtIn["lang_api_conversions"] = through(linear(7, 3), conversions)
	builtIn["lang_api_stack"] = through(linear(3, 1), stackMoves)
	builtIn["lang_api_fields"] = through(linear(0, 1), fields)
	builtIn["lang_api_raw"] = through(linear(1, 1), rawAccess)
	builtIn["lang_api_lists"] = through(linear(7, 1), lists).needing(methods[listAPI, *lua.LTable])
	builtIn["lang_api_operators"] = through(linear(5, 1), operators)
}

// A step is one pass over some of the API. It returns a number that depends on all that it read.
type step func(seed lua.LValue) float64

// through makes a workload whose unit repeats a step that calls a state through the interface API.
func through[API any](want unit, prepare func(state *lua.LState, api API) step) workload {
	const passes = 4 // So that folding the result is a small share of a unit.
	return workload{gc: harness.GCAutomatic, prepare: func(h host) job {
		state := h.fullState()
		take := prepare(state, as[API](state))
		return seeded(func(seed lua.LValue) checksum {
			total := 0.0
			for range passes {
				total += take(seed)
			}
			return blank.number(total / passes)
		}, want)
	}}.needing(methods[API, *lua.LState])
}

// count is how many of the conditions hold.
func count(conditions ...bool) (held float64) {
	for _, holds := range conditions {
		if holds {
			held++
		}
	}
	return held
}

func asFloat(v lua.LValue) float64 {
	n, _ := v.(lua.LNumber)
	return float64(n)
}

// arguments are a value of each type on a state's stack, at the places 2 to 7. Place 1 is for the seed.
type arguments struct {
	table    *lua.LTable
	function *lua.LFunction
	data     *lua.LUserData
}

func pushArguments(state *lua.LState) arguments {
	a := arguments{state.NewTable(), state.NewFunction(doNothing), state.NewUserData()}
	for _, v := range []lua.LValue{lua.LNil, lua.LString("on"), lua.LTrue, a.table, a.function, a.data, state} {
		state.Push(v)
	}
	return a
}

func doNothing(*lua.LState) int { return 0 }

type checksAPI interface {
	Replace(int, lua.LValue)
	CheckAny(int) lua.LValue
	CheckInt(int) int
	CheckInt64(int) int64
	CheckBool(int) bool
	CheckTable(int) *lua.LTable
	CheckFunction(int) *lua.LFunction
	CheckThread(int) *lua.LState
	CheckType(int, lua.LValueType)
	CheckTypes(int, ...lua.LValueType)
	CheckOption(int, []string) int
}

func checks(state *lua.LState, api checksAPI) step {
	a, choices, types := pushArguments(state), []string{"off", "on"}, []lua.LValueType{lua.LTNil, lua.LTString}
	return func(seed lua.LValue) float64 {
		api.Replace(1, seed)
		api.CheckType(4, lua.LTTable)
		api.CheckTypes(2, types...)
		return asFloat(api.CheckAny(1)) + float64(api.CheckInt(1)) + float64(api.CheckInt64(1)) +
			float64(7*api.CheckOption(2, choices)) +
			count(api.CheckBool(3), api.CheckTable(4) == a.table, api.CheckFunction(5) == a.function, api.CheckThread(7) == state)
	}
}

type optionsAPI interface {
	Replace(int, lua.LValue)
	OptInt(int, int) int
	OptInt64(int, int64) int64
	OptNumber(int, lua.LNumber) lua.LNumber
	OptString(int, string) string
	OptBool(int, bool) bool
	OptTable(int, *lua.LTable) *lua.LTable
	OptFunction(int, *lua.LFunction) *lua.LFunction
	OptUserData(int, *lua.LUserData) *lua.LUserData
}

func options(state *lua.LState, api optionsAPI) step {
	a := pushArguments(state)
	return func(seed lua.LValue) float64 {
		api.Replace(1, seed)
		return float64(api.OptInt(1, 0)+api.OptInt(8, 12)) + float64(api.OptInt64(1, 0)) + float64(api.OptNumber(1, 0)) +
			count(api.OptString(2, "") == "on", api.OptBool(3, false), api.OptTable(4, nil) == a.table,
				api.OptFunction(5, nil) == a.function, api.OptUserData(6, nil) == a.data)
	}
}

type conversionsAPI interface {
	Replace(int, lua.LValue)
	ToInt(int) int
	ToInt64(int) int64
	ToNumber(int) lua.LNumber
	ToString(int) string
	ToBool(int) bool
	ToTable(int) *lua.LTable
	ToFunction(int) *lua.LFunction
	ToUserData(int) *lua.LUserData
	ToThread(int) *lua.LState
}

func conversions(state *lua.LState, api conversionsAPI) step {
	a := pushArguments(state)
	return func(seed lua.LValue) float64 {
		api.Replace(1, seed)
		return float64(api.ToInt(1)) + float64(api.ToInt64(1)) + float64(api.ToNumber(1)) + float64(len(api.ToString(2))) +
			count(api.ToBool(3), api.ToTable(4) == a.table, api.ToFunction(5) == a.function, api.ToUserData(6) == a.data,
				api.ToThread(7) == state)
	}
}

type stackAPI interface {
	Insert(lua.LValue, int)
	Remove(int)
	Replace(int, lua.LValue)
}

func stackMoves(state *lua.LState, api stackAPI) step {
	return func(seed lua.LValue) float64 {
		state.SetTop(2)
		state.Push(lua.LTrue)
		api.Insert(seed, 1)
		api.Replace(-1, state.Get(1))
		api.Remove(1)
		read := asFloat(state.Get(-1)) + float64(state.GetTop())
		state.Pop(3)
		return read
	}
}

type fieldsAPI interface {
	GetField(lua.LValue, string) lua.LValue
	GetTable(lua.LValue, lua.LValue) lua.LValue
}

func fields(state *lua.LState, api fieldsAPI) step {
	record, key := state.NewTable(), lua.LValue(lua.LString("key"))
	return func(seed lua.LValue) float64 {
		state.SetField(record, "name", seed)
		state.SetTable(record, key, api.GetField(record, "name"))
		state.SetGlobal("latest", api.GetTable(record, key))
		return asFloat(state.GetGlobal("latest"))
	}
}

type rawAPI interface {
	RawGet(*lua.LTable, lua.LValue) lua.LValue
	RawSet(*lua.LTable, lua.LValue, lua.LValue)
	RawGetInt(*lua.LTable, int) lua.LValue
	RawSetInt(*lua.LTable, int, lua.LValue)
	Next(*lua.LTable, lua.LValue) (lua.LValue, lua.LValue)
	ForEach(*lua.LTable, func(lua.LValue, lua.LValue))
}

func rawAccess(state *lua.LState, api rawAPI) step {
	list, first, visited := state.NewTable(), lua.LValue(lua.LNumber(1)), 0.0
	visit := func(_, _ lua.LValue) { visited++ }
	return func(seed lua.LValue) float64 {
		visited = 0
		api.RawSetInt(list, 1, seed)
		api.RawSet(list, first, api.RawGetInt(list, 1))
		api.RawSetInt(list, 1, api.RawGet(list, first))
		api.ForEach(list, visit)
		_, value := api.Next(list, lua.LNil)
		return asFloat(value) + visited
	}
}

type listAPI interface {
	Insert(int, lua.LValue)
	Remove(int) lua.LValue
	MaxN() int
	RawGetH(lua.LValue) lua.LValue
	RawSetH(lua.LValue, lua.LValue)
}

func lists(state *lua.LState, _ lua.LValue) step {
	table := state.NewTable()
	list := as[listAPI](table)
	for range 3 {
		table.Append(lua.LTrue)
	}
	return func(seed lua.LValue) float64 {
		list.RawSetH(lua.LTrue, seed)
		list.Insert(2, list.RawGetH(lua.LTrue))
		longest := list.MaxN()
		return asFloat(list.Remove(2)) + float64(longest+table.Len())
	}
}

type operatorsAPI interface {
	ObjLen(lua.LValue) int
	Concat(...lua.LValue) string
	LessThan(lua.LValue, lua.LValue) bool
	Equal(lua.LValue, lua.LValue) bool
	RawEqual(lua.LValue, lua.LValue) bool
}

func operators(_ *lua.LState, api operatorsAPI) step {
	words, ten := []lua.LValue{lua.LString("a"), lua.LString("b")}, lua.LValue(lua.LNumber(10))
	return func(seed lua.LValue) float64 {
		total := asFloat(seed) + float64(len(api.Concat(words...)))
		for range 4 { // Each of these costs a quarter of a Concat, or less.
			total += (float64(api.ObjLen(words[0])) + count(api.LessThan(seed, ten), api.Equal(seed, seed), api.RawEqual(seed, ten))) / 4
		}
		return total
	}
}
