package catalog

import (
	"fmt"
	"strconv"

	"github.com/embedbench/embedbench/internal/workload"
)

// wholeProcess names the only workload that counts the memory an engine holds before any unit runs.
const wholeProcess = "retained_process"

var host = inSuite(Host, []Entry{
	{Name: "context_loop", Units: 3200, program: "context_loop", checksum: cycling(contextLoop),
		Unit: "Run 256 turns of a Lua loop under a context"},
	{Name: "context_call", Units: 96_000, program: "sum_and_product", checksum: sumAndProduct,
		Unit: "Make a short call under a timeout of its own"},
	{Name: "document_roundtrip", Units: 8500, checksum: same(deployment()),
		Unit: "Turn a nested Go document into tables and back"},
	{Name: "sandbox_request", Units: 700, program: "request", checksum: answers,
		Unit: "New state, four libraries, input, script, result, close"},
	{Name: "pooled_request", Units: 6200, program: "request", checksum: answers,
		Unit: "The same request on a reused state and loaded script"},
	{Name: "shared_proto", Units: 5500, program: "ledger", checksum: ledger,
		Unit: "Instantiate and run a precompiled prototype"},
	{Name: "string_patterns", Units: 3400, program: "string_patterns", checksum: cycling(patterns),
		Unit: "Take a line apart with find, match, gmatch and gsub"},
	{Name: "string_build", Units: 3800, program: "string_build", checksum: cycling(builtString),
		Unit: "Build a line with concat, format and tostring"},
	{Name: "error_paths", Units: 10_000, program: "error_paths", checksum: cycling(errorPaths),
		Unit: "Catch a Lua error in Go, and a Go callback's in Lua"},
	{Name: "lua_tables", Units: 1600, program: "lua_tables", checksum: cycling(luaTables),
		Unit: "Insert, sort with a comparator, ipairs and pairs"},
	{Name: "lua_calls", Units: 4500, program: "lua_calls", checksum: cycling(luaCalls),
		Unit: "Recursion, closures, varargs and an __index chain"},
	{Name: "coroutine_context", Units: 5000, program: "coroutines", checksum: cycling(coroutine),
		Unit: "Run a coroutine to its end under a long-lived context"},
	{Name: "edge_values", Units: 3700, checksum: number(func(x float64) float64 { return 30*x + upTo(29) }),
		Unit: "Convert 30 edge values in Go, and use them as keys"},

	{Name: "retained_shared_protos", Units: 256, Kind: workload.Retained, program: "ledger", checksum: ledger,
		Unit: "A state that has run a shared prototype"},
	{Name: "retained_deleted_keys", Units: 512, Kind: workload.Retained, checksum: each(func(i int) sum { return of(num(i)) }),
		Unit: "A table after 127 unique keys came and went"},
	{Name: "retained_sparse_tables", Units: 256, Kind: workload.Retained, checksum: each(func(i int) sum {
		return series(float64(i), 3)
	}),
		Unit: "A table with three large integer keys"},
	{Name: "retained_coroutines", Units: 256, Kind: workload.Retained, program: "coroutines",
		checksum: each(coroutine),
		Unit:     "A suspended coroutine"},

	{Name: wholeProcess, Units: 1, Kind: workload.Process, checksum: states(8),
		Unit: "A process that has linked the engine and opened one state"},
})

var answers = each(func(id int) sum {
	return of(num(1.5*1+2.5*1+3.5*2+4.5*3+float64(id)), str("ada:BOLT,NUT,WASHER,RIVET"))
})

func contextLoop(seed int) sum {
	total := 0
	for k := 1; k <= 256; k++ {
		total += k*seed + 1
	}
	return of(num(total), str("done"))
}

func deployment() sum {
	member := func(key string, content sum) sum { return of(str(key), raw(content)) }
	containers := each(func(k int) sum {
		return member("name", of(str(fmt.Sprintf("app%d", k)))) +
			member("cpu", of(num(float64(k+1)/4))) +
			member("ports", fold(0, of(num(8000+k)), of(num(9000+k))))
	})(4)
	spec := member("replicas", of(num(3))) + member("paused", of(boolean(false))) + member("containers", containers)
	return member("kind", of(str("Deployment"))) + member("spec", spec)
}

func patterns(seed int) sum {
	const firstDigit, lastDigit, masked = 13, 16, 4
	values := "4" + "ada" + "4" + "12" + "4" + "date" + "2" + strconv.Itoa(seed)
	return of(num(firstDigit*10000+lastDigit*100+masked), str("GET"+"/orders/####"+values))
}

func builtString(seed int) sum {
	line := ""
	for k := 1; k <= 8; k++ {
		line += fmt.Sprintf(";k%d=%d/%g", k, k+seed, float64(k)+0.5)
	}
	return of(num(len(line)-1), str(line[1:]))
}

func errorPaths(seed int) sum {
	return of(boolean(false), str("rejected "+strconv.Itoa(seed)), num(seed))
}

func luaTables(seed int) sum {
	ranked, total := 0, 0.0
	for n := range 32 {
		ranked += (32 - n) * (n + seed)
		total += (float64(n) + 0.5) * float64(n*n)
	}
	return of(num(ranked), num(total))
}

func luaCalls(seed int) sum {
	const fibonacci9, depth = 34, 4
	count := seed
	for k := 1; k <= 16; k++ {
		count += depth + k
	}
	return of(num(fibonacci9+count), num(seed+2*2+3*3+4*4+5*5))
}

func coroutine(seed int) sum {
	return of(num(seed+(seed+1)*2+(seed+3)*3+(seed+6)), str("dead"))
}
