package main

import lua "github.com/yuin/gopher-lua"

func init() {
	workloads["lua_to_go"] = workload{gc: gcAutomatic, yieldEvery: 1024, prepare: luaToGo}
	workloads["go_to_lua"] = workload{gc: gcAutomatic, yieldEvery: 1024, prepare: goToLua}
	workloads["lua_over_go_numeric_table"] = workload{gc: gcAutomatic, yieldEvery: 2, prepare: luaOverGoTable}
	workloads["userdata"] = workload{gc: gcAutomatic, yieldEvery: 1024, prepare: userdata}
}

// A recorder is the Go end of a Lua loop: it sums up the arguments of each turn.
type recorder struct {
	sum checksum
	// earlier is the number of turns in the batch before this call of the loop.
	earlier float64
}

// shortestLoop keeps the small numbers that an engine preloads a tiny share of a loop's turns.
const shortestLoop = 1 << 14

func (r *recorder) turn(arguments checksum, turn lua.LNumber) {
	r.sum = r.sum.add(arguments.number(r.earlier + float64(turn)))
	endUnit()
}

// loop runs the program's loop with target, one turn a unit. In turn t, Go sees
// the arguments that seen(t) folds and returns t, and Lua adds up those results.
func (r *recorder) loop(h host, target func(*lua.LState) lua.LValue, seen unit) job {
	sites := newRota(h, target)
	return job{
		run: func(units int) checksum {
			r.sum = blank
			total := 0.0
			inStretches(units, shortestLoop, func(from, to int) {
				r.earlier = float64(from)
				site := sites.current()
				result := call(site.state, site.fn, site.target, lua.LNumber(to-from))
				turns, ok := result.(lua.LNumber)
				if !ok {
					failf("wrong result: want a number from the loop, got a %s", result.Type())
				}
				total += r.earlier*float64(to-from) + float64(turns)
			})
			return r.sum.number(total)
		},
		want: func(units int) checksum { return seen.times(units).integer(units * (units - 1) / 2) },
	}
}

func luaToGo(h host) job {
	calls := &recorder{}
	callback := func(state *lua.LState) int {
		turn := state.CheckNumber(1)
		label := blank.text(state.CheckString(2)).text(state.CheckString(3))
		calls.turn(label.number(float64(state.CheckNumber(4))), turn)
		state.Push(turn)
		return 1
	}
	target := func(state *lua.LState) lua.LValue { return state.NewFunction(callback) }
	return calls.loop(h, target, blank.text("hp").text("up").number(0.5).integer)
}

func (r *recorder) record(amount lua.LNumber) lua.LNumber {
	r.turn(blank, amount)
	return amount
}

func userdata(h host) job {
	calls := &recorder{}
	return calls.loop(h, calls.asUserdata, blank.integer)
}

func (r *recorder) asUserdata(state *lua.LState) lua.LValue {
	methods := state.NewTable()
	methods.RawSetString("record", state.NewFunction(func(state *lua.LState) int {
		receiver, ok := state.CheckUserData(1).Value.(*recorder)
		if !ok {
			state.ArgError(1, "recorder expected")
		}
		state.Push(receiver.record(state.CheckNumber(2)))
		return 1
	}))
	metatable := state.NewTable()
	metatable.RawSetString("__index", methods)
	object := state.NewUserData()
	object.Value = r
	state.SetMetatable(object, metatable)
	return object
}

func wantSumAndProduct(i int) checksum { return blank.integer(i + 3).integer(i * 3) }

func goToLua(h host) job {
	sites := newRota(h, nil)
	return repeat(func(i int) checksum {
		site := sites.current()
		return callForTwo(site.state, site.fn, lua.LNumber(i), lua.LNumber(3))
	}, wantSumAndProduct)
}

func luaOverGoTable(h host) job {
	sites := newRota(h, func(state *lua.LState) lua.LValue { return wideTables(state).build(0) })
	total := 0.0
	for k := 1; k <= wideLength; k++ {
		total += wideNumber(k)
	}
	return repeat(
		func(i int) checksum {
			site := sites.current()
			return blank.value(call(site.state, site.fn, site.target, lua.LNumber(i)))
		},
		func(i int) checksum { return blank.number(total + float64(i)) })
}
