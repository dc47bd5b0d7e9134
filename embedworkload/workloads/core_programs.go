package workloads

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

func init() {
	builtIn["compile_execute"] = workload{gc: harness.GCAutomatic, prepare: compileExecute}
	builtIn["retained_program_graph"] = workload{gc: harness.GCRetained, prepare: retainedProgramGraph}
}

var wantModule = always(func() checksum { return blank.integer(505).text("ledger") })

func readModule(module lua.LValue) checksum {
	return blank.value(field(module, "total")).value(field(module, "name"))
}

func compileExecute(h host) job {
	state := h.fullState()
	return repeat(func(int) checksum { return readModule(h.export(state)) }, wantModule)
}

type programGraph struct {
	entry  *lua.LFunction
	module lua.LValue
}

func retainedProgramGraph(h host) job {
	state := h.fullState()
	return retain(
		func(int) programGraph {
			entry := h.load(state)
			return programGraph{entry, call(state, entry)}
		},
		func(graph programGraph, _ int) checksum { return readModule(graph.module) },
		wantModule)
}
