package workloads

import (
	"runtime"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

// These workloads have the large data of a server. The graph's program is workloads/lua/server/graph.lua.
func init() {
	builtIn["large_heap_requests"] = workload{gc: harness.GCEachUnit, prepare: largeHeapRequests}
	builtIn["retained_graph"] = workload{gc: harness.GCRetained, prepare: retainedGraph}
	builtIn["retained_keys_16"] = retainedKeys(16)
	builtIn["retained_keys_128"] = retainedKeys(128)
	builtIn["retained_keys_1024"] = retainedKeys(1024)
}

const (
	// graphAccounts make a graph of over 100 MiB on the reference.
	graphAccounts = 96_000
	// requestsPerCollection is fixed, and the collection forced. Left to itself, the collector would run twice in one
	// sample and three times in the next, which would swamp any difference between the engines.
	requestsPerCollection = 20_000
)

func largeHeapRequests(h host) job {
	defer harness.GCOff.Apply()()
	state := h.fullState()
	graph := h.export(state)
	accounts, serve := call(state, field(graph, "build"), lua.LNumber(graphAccounts)), field(graph, "serve")
	j := seeded(func(seed lua.LValue) checksum {
		defer runtime.GC()
		return blank.value(call(state, serve, accounts, lua.LNumber(requestsPerCollection), seed))
	}, linear(requestsPerCollection/4, 1))
	j.complete = func(prepared *harness.Job) {
		prepared.Warmed = 1 // Building the graph is warm-up enough.
		prepared.Complete = func(reply *harness.Reply) {
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats) // Each unit ends with a collection, so this is the live heap.
			reply.RetainedBytes = int64(stats.HeapAlloc)
		}
	}
	return j
}

// retainedGraph weighs the graph of largeHeapRequests, one account a unit.
func retainedGraph(h host) job {
	state := h.fullState()
	account := field(h.export(state), "account")
	sponsor := call(state, account, lua.LNumber(0))
	return retain(
		func(i int) lua.LValue { return call(state, account, lua.LNumber(i), sponsor) },
		func(live lua.LValue, _ int) checksum { return blank.value(call(state, field(live, "balance"))) },
		func(i int) checksum { return blank.number(float64(i) + 0.5) })
}

// retainedKeys is a workload whose unit is a table with 16 keys of its own, each of the given length.
func retainedKeys(length int) workload {
	const perTable = 16
	return workload{gc: harness.GCRetained, prepare: func(h host) job {
		state, endings, text := h.minimalState(), &keyring{}, ""
		key := func(i, k int) string { return text[(i*perTable+k)*length:][:length] }
		return retain(
			func(i int) *lua.LTable {
				table := state.CreateTable(0, perTable)
				for k := range perTable {
					table.RawSetString(key(i, k), lua.LNumber(k))
				}
				return table
			},
			func(table *lua.LTable, i int) (sum checksum) {
				for k := range perTable {
					sum = sum.value(table.RawGetString(key(i, k)))
				}
				return sum
			},
			always(func() (sum checksum) {
				for k := range perTable {
					sum = sum.integer(k)
				}
				return sum
			}),
		).staging(func(units int) {
			// The keys differ only at their ends, as URLs and paths do.
			endings.renew(units * perTable)
			var all strings.Builder
			all.Grow(units * perTable * length)
			start := strings.Repeat("/", length-keyLength)
			for k := range units * perTable {
				all.WriteString(start)
				all.WriteString(endings.at(k))
			}
			text = all.String()
		})
	}}
}
