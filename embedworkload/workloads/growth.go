package workloads

import (
	"reflect"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
)

// These workloads have large inputs. Each program is in workloads/lua/growth.
func init() {
	builtIn["growth_strings"] = callingWithRoom(linear(198657, 1))
	builtIn["growth_patterns"] = callingWithRoom(linear(5400, 1))
	builtIn["growth_arrays"] = callingWithRoom(linear(2001500, 1))
	builtIn["growth_maps"] = callingWithRoom(linear(2001000, 1))
	builtIn["growth_sorting"] = callingWithRoom(linear(1910, 1))
	builtIn["growth_sparse_keys"] = callingWithRoom(linear(540900, 1))
	builtIn["growth_deleted_keys"] = callingWithRoom(linear(500, 1))
	builtIn["growth_recursion"] = callingWithRoom(linear(32377, 1))
	builtIn["growth_collection"] = callingWithRoom(linear(2000, 1)).needing(globals("collectgarbage"))

	builtIn["growth_long_assignments"] = compiling(linear(150, 1))
	builtIn["growth_long_branches"] = compiling(linear(1, 1))
	builtIn["growth_long_loops"] = compiling(linear(0, 1))
	builtIn["growth_long_blocks"] = compiling(linear(0, 1))
	builtIn["growth_long_statements"] = compiling(linear(0, 1))
	builtIn["growth_long_gotos"] = compiling(linear(0, 1)).needing(gotoStatement)
	builtIn["growth_long_functions"] = compiling(linear(0, 1))
	builtIn["growth_long_literals"] = compiling(linear(12001, 1))
	builtIn["growth_wide_tables"] = compiling(linear(1001.5, 1))
	builtIn["growth_wide_lists"] = compiling(linear(1275, 1))
	builtIn["growth_chained_arithmetic"] = compiling(linear(100, 2))
	builtIn["growth_chained_logic"] = compiling(linear(101, 1))
	builtIn["growth_chained_calls"] = compiling(linear(0, 1))
	builtIn["growth_nested_blocks"] = compiling(linear(2, 1))
	builtIn["growth_nested_expressions"] = compiling(linear(62, 4))
}

// roomy options let a state recurse deeply and hold long lists on its stack.
var roomy = []option{{"CallStackSize", reflect.ValueOf(1100)}, {"RegistrySize", reflect.ValueOf(8192)}}

// callingWithRoom is like [calling], but its state has the roomy options.
func callingWithRoom(want unit) workload {
	w := calling(want).needing(func() string { return missingOption(roomy) })
	prepare := w.prepare
	w.prepare = func(h host) job {
		setOptions(&h.options, roomy)
		return prepare(h)
	}
	return w
}

// compiling is a workload whose unit loads its program, expanded, and runs that with the seed as its argument.
func compiling(want unit) workload {
	return workload{gc: harness.GCAutomatic, prepare: func(h host) job {
		state := h.fullState()
		h.program = expand(h.program)
		return seeded(func(seed lua.LValue) checksum { return rounded(call(state, h.load(state), seed)) }, want)
	}}
}

// expand writes out each "--[[repeat COUNT]] TEXT --[[end]]" of a program. In each copy of TEXT,
// INDEX becomes the copy's number, from 1. Repeats can be nested.
func expand(program string) string {
	const opening = "--[[repeat "
	for at := strings.LastIndex(program, opening); at >= 0; at = strings.LastIndex(program[:at], opening) {
		count, rest, _ := strings.Cut(program[at+len(opening):], "]]")
		text, rest, _ := strings.Cut(rest, " --[[end]]")
		var copies strings.Builder
		for index := range abort.Must(strconv.Atoi(count)) {
			copies.WriteString(strings.ReplaceAll(text, "INDEX", strconv.Itoa(index+1)))
		}
		program = program[:at] + copies.String() + rest
	}
	return program
}
