package workloads

import (
	"context"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

func init() {
	builtIn["context_loop"] = workload{gc: harness.GCAutomatic, needs: needsContext, prepare: contextLoop}
	builtIn["context_call"] = workload{gc: harness.GCAutomatic, needs: needsContext, prepare: contextCall}
	builtIn["coroutine_context"] = workload{gc: harness.GCAutomatic, needs: needsContext, prepare: coroutineContext}
	builtIn["retained_coroutines"] = workload{gc: harness.GCRetained, prepare: retainedCoroutines}
}

// shutDown is kept and never called: like a server's, the context lasts as long as the process.
var shutDown []context.CancelFunc

func (h host) cancellableState() *lua.LState {
	state := h.fullState()
	ctx, cancel := context.WithCancel(context.Background())
	shutDown = append(shutDown, cancel)
	as[contextAPI](state).SetContext(ctx)
	return state
}

func contextLoop(h host) job {
	state := h.cancellableState()
	return seededCalls(state, h.export(state), func(seed int) checksum {
		return blank.integer(32896*seed + 256).text("done")
	})
}

func contextCall(h host) job {
	state := h.fullState()
	fn, contexts := h.export(state), as[contextAPI](state)
	return repeat(func(i int) checksum {
		ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
		defer cancel()
		contexts.SetContext(ctx)
		defer contexts.RemoveContext()
		return callForTwo(state, fn, lua.LNumber(i), lua.LNumber(3))
	}, wantSumAndProduct)
}

func wantCoroutine(seed int) checksum { return blank.integer(7*seed + 17).text("dead") }

func coroutineContext(h host) job {
	state := h.cancellableState()
	return seededCalls(state, field(h.export(state), "run"), wantCoroutine)
}

func retainedCoroutines(h host) job {
	state := h.fullState()
	module := h.export(state)
	start, finish := field(module, "start"), field(module, "finish")
	return retain(
		func(i int) lua.LValue { return call(state, start, lua.LNumber(i)) },
		func(thread lua.LValue, i int) checksum { return callForTwo(state, finish, thread, lua.LNumber(i)) },
		wantCoroutine)
}
