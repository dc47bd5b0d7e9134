package workloads

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

func init() {
	builtIn["lua_to_go"] = workload{gc: harness.GCAutomatic, prepare: luaToGo}
	builtIn["go_to_lua"] = workload{gc: harness.GCAutomatic, prepare: goToLua}
	builtIn["lua_over_go_numeric_table"] = workload{gc: harness.GCAutomatic, prepare: luaOverGoTable}
	builtIn["userdata"] = workload{gc: harness.GCAutomatic, prepare: userdata}
}

// A recorder is the Go end of a Lua loop. It folds the arguments of each turn, or iteration, into a checksum.
type recorder struct {
	sum checksum
	// earlier is the number of turns in the batch before this call of the loop.
	earlier float64
	// next is the turn that should come next in this call.
	next lua.LNumber
}

// shortestLoop is the fewest turns in a stretch, so that few counter values are small numbers that an engine preloads.
const shortestLoop = 1 << 14

func (r *recorder) turn(arguments checksum, turn lua.LNumber) {
	if turn != r.next {
		wrongNumber("the loop counter that Go got", turn, float64(r.next))
	}
	r.next++
	r.sum = r.sum.add(arguments.addNumber(r.earlier + float64(turn)))
	harness.EndUnit()
}

// loop runs the program's loop with target, one turn a unit. In turn t, Go sees
// the arguments that seen(t) folds and returns t, and Lua adds up those results.
func (r *recorder) loop(h host, target func(*lua.LState) lua.LValue, seen unit) job {
	sites := newCallSites(h, target)
	return job{
		run: func(units int) checksum {
			r.sum = blank
			total := 0.0
			harness.InStretches(units, shortestLoop, func(from, to int) {
				r.earlier, r.next = float64(from), 0
				site := sites.current()
				result := call(site.state, site.fn, site.target, lua.LNumber(to-from))
				turns := float64(to - from)
				if want := turns * (turns - 1) / 2; !isNumber(result, want) {
					wrongNumber(fmt.Sprintf("the result of a loop of %d turns", to-from), result, want)
				}
				total += r.earlier*turns + turns*(turns-1)/2
			})
			return r.sum.number(total)
		},
		want: func(units int) checksum { return seen.times(units).integer(units * (units - 1) / 2) },
	}
}

func luaToGo(h host) job {
	calls, arguments := &recorder{}, blank.text("hp").text("up").number(0.5)
	callback := func(state *lua.LState) int {
		turn := state.CheckNumber(1)
		stat, change, amount := state.CheckString(2), state.CheckString(3), state.CheckNumber(4)
		if stat != "hp" || change != "up" || amount != 0.5 {
			wrongValue(fmt.Sprintf("an argument of the callback in turn %v", turn),
				fmt.Sprintf("(%q, %q, %v)", stat, change, amount), `("hp", "up", 0.5)`)
		}
		calls.turn(arguments, turn)
		state.Push(turn)
		return 1
	}
	target := func(state *lua.LState) lua.LValue { return state.NewFunction(callback) }
	return calls.loop(h, target, arguments.integer)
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
	sites := newCallSites(h, nil)
	return repeat(func(i int) checksum {
		site := sites.current()
		return callForTwo(site.state, site.fn, lua.LNumber(i), lua.LNumber(3))
	}, wantSumAndProduct)
}

func luaOverGoTable(h host) job {
	sites := newCallSites(h, func(state *lua.LState) lua.LValue { return wideTables(state).build(0) })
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
