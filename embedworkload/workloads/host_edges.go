package workloads

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

func init() {
	builtIn["edge_values"] = workload{gc: harness.GCAutomatic, prepare: edgeValues}.
		needing(methods[edgesAPI, *lua.LState])
}

type edgesAPI interface {
	ToInt64(int) int64
	ToNumber(int) lua.LNumber
	ToString(int) string
	CheckInt64(int) int64
	CheckNumber(int) lua.LNumber
	CheckString(int) string
	OptInt64(int, int64) int64
	OptNumber(int, lua.LNumber) lua.LNumber
	RawSet(*lua.LTable, lua.LValue, lua.LValue)
	RawGet(*lua.LTable, lua.LValue) lua.LValue
	GetTable(lua.LValue, lua.LValue) lua.LValue
}

// An edge is a value and its text in Lua 5.1, which writes a number with at most 14 digits.
type edge struct {
	value lua.LValue
	text  string
}

// edges has no positive integer from 2 to 2^26, as GopherLua fills a table's array up to such a key.
func edges() (list []edge) {
	for _, text := range []string{
		"0", "1", "-1", "2147483647", "2147483648", "-2147483648", "-2147483649", "4294967296", "4294967297",
		"1700000000000", "-1700000000000", "99999999999999", "0.1", "1.5", "-1.5", "123456.789", "3.1415926535898",
		"1e-07", "2.5e-300", "1e+100", "-1.5e+300",
	} {
		list = append(list, edge{literal(text), text})
	}
	for _, text := range []string{"", "1", "1.5", "\x00", "a\x00b", "é", "\xc3", "\xff", "😀"} {
		list = append(list, edge{lua.LString(text), text})
	}
	return list
}

// edgeValues is a job whose unit converts each edge, and then uses them all as the keys of one table.
// The key at place k, from 0, holds the seed plus k. The unit gives the sum of what the table holds.
func edgeValues(h host) job {
	state, list := h.minimalState(), edges()
	api, numbers := as[edgesAPI](state), boxed(seeds+len(list))
	return seeded(func(seed lua.LValue) checksum {
		escapedTable = state.NewTable()
		held, total := numbers[int(asFloat(seed)):], 0.0
		for k, e := range list {
			state.Push(e.value)
			e.convert(api, state.GetTop())
			state.Pop(1)
			api.RawSet(escapedTable, e.value, held[k])
		}
		for k, e := range list {
			read := api.RawGet(escapedTable, e.value)
			expectOf(e, "RawGet", read, held[k])
			expectOf(e, "GetTable", api.GetTable(escapedTable, e.value), held[k])
			total += asFloat(read)
		}
		return blank.number(total)
	}, linear(float64(len(list)*(len(list)-1)/2), float64(len(list))))
}

// convert reads the edge from a place on the stack, in each way that suits its type.
func (e edge) convert(api edgesAPI, at int) {
	expectOf(e, "String", lua.LString(e.value.String()), lua.LString(e.text))
	expectOf(e, "ToString", lua.LString(api.ToString(at)), lua.LString(e.text))
	n, ok := e.value.(lua.LNumber)
	if !ok {
		expectOf(e, "CheckString", lua.LString(api.CheckString(at)), lua.LString(e.text))
		return
	}
	expectOf(e, "ToNumber", api.ToNumber(at), n)
	expectOf(e, "CheckNumber", api.CheckNumber(at), n)
	expectOf(e, "OptNumber", api.OptNumber(at, 7), n)
	// Lua 5.1 does not say how any other number becomes an integer.
	if f := float64(n); f == math.Trunc(f) && math.Abs(f) <= 1<<53 {
		expectOf(e, "ToInt64", lua.LNumber(api.ToInt64(at)), n)
		expectOf(e, "CheckInt64", lua.LNumber(api.CheckInt64(at)), n)
		expectOf(e, "OptInt64", lua.LNumber(api.OptInt64(at, 7)), n)
	}
}

// expectOf fails the request if a method read a wrong value. It is generic so that a right value is not boxed.
func expectOf[V interface {
	comparable
	lua.LValue
}](e edge, method string, read, expected V) {
	if read != expected {
		wrongValue(method+" of "+spell(e.value), spell(read), spell(expected))
	}
}
