package catalog

import (
	"fmt"

	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/workload"
)

var timingLocks = []metric.Metric{metric.CPU, metric.Wall, metric.Bytes, metric.Allocs}

var core = inSuite(Core, []Entry{
	{Name: "state_full", Units: 1300, checksum: states(8),
		Unit: "Make and close a state with the standard libraries"},
	{Name: "state_minimal", Units: 1024, GCMode: workload.GCOff, checksum: states(0),
		Unit: "Make and close a SkipOpenLibs state, with no collection"},
	{Name: "state_minimal_gc_churn", Units: 16_000, GCMode: workload.GCEvery64, checksum: states(0),
		Unit: "The same, with a forced collection after every 64"},
	{Name: "compile_execute", Units: 560, Locked: timingLocks, program: "ledger", checksum: ledger,
		Unit: "Load the fixed program and run it"},
	{Name: "lua_to_go", Units: 1_000_000, program: "lua_to_go", checksum: luaLoop(of(str("hp"), str("up"), num(0.5))),
		Unit: "Pass numbers and strings from a Lua loop to Go"},
	{Name: "go_to_lua", Units: 1_000_000, program: "sum_and_product", checksum: sumAndProduct,
		Unit: "Make a protected call that returns two results"},
	{Name: "lua_over_go_numeric_table", Units: 2700, Locked: timingLocks, program: "table_sum", checksum: tableSums,
		Unit: "Sum, in Lua, 1,024 numbers that Go stored"},
	{Name: "userdata", Units: 900_000, program: "userdata", checksum: luaLoop(0),
		Unit: "Call a Go method through a metatable"},
	{Name: "api_dense", Units: 30_000, checksum: dense(256),
		Unit: "Grow a table from empty to 256 elements and read it"},
	{Name: "api_wide_numeric_scan", Units: 6600, Locked: timingLocks, checksum: wide,
		Unit: "Store and read 1,024 numbers that are not preloaded"},
	{Name: "api_repeated_record", Units: 140_000, checksum: records,
		Unit: "Build and read a four-field record with the usual keys"},
	{Name: "api_unique_record", Units: 140_000, Locked: []metric.Metric{metric.CPU}, checksum: records,
		Unit: "The same, with keys never seen before"},
	{Name: "api_shared_prefix_unique_record", Units: 140_000, Locked: timingLocks, checksum: records,
		Unit: `The same, with kind = "id" and then three new keys`},
	{Name: "api_generic_map", Units: 880, checksum: genericMap,
		Unit: "Build and read a map of 512 string keys"},
	{Name: "api_mixed_walk_churn", Units: 27_000, checksum: same(walks()),
		Unit: "Walk a mixed table, change some entries, walk it again"},

	{Name: "retained_program_graph", Units: 128, Kind: workload.Retained, Locked: []metric.Metric{metric.Retained},
		program: "ledger", checksum: ledger,
		Unit: "The fixed program's entry function and its module"},
	{Name: "retained_states_full", Units: 128, Kind: workload.Retained, checksum: states(8),
		Unit: "An open state with the standard libraries"},
	{Name: "retained_states_minimal", Units: 256, Kind: workload.Retained, checksum: states(0),
		Unit: "An open state without libraries"},
	{Name: "retained_dense_tables", Units: 8192, Kind: workload.Retained, checksum: dense(64),
		Unit: "A dense table of 64 elements"},
	{Name: "retained_wide_numeric_tables", Units: 512, Kind: workload.Retained, Locked: []metric.Metric{metric.Retained},
		checksum: wide,
		Unit:     "A table of 1,024 numbers that are not preloaded"},
	{Name: "retained_repeated_records", Units: 12_288, Kind: workload.Retained, checksum: records,
		Unit: "A four-field record with shared keys"},
	{Name: "retained_unique_records", Units: 12_288, Kind: workload.Retained, checksum: records,
		Unit: "A four-field record with keys of its own"},
	{Name: "retained_generic_maps", Units: 128, Kind: workload.Retained, checksum: genericMap,
		Unit: "A map of 512 string keys"},
})

var (
	ledger        = same(of(num(505), str("ledger")))
	sumAndProduct = each(func(i int) sum { return of(num(3+i), num(3*i)) })
	tableSums     = each(func(i int) sum { return of(num(i + 1024*(100_000+513))) })
	wide          = same(series(100_001.5, 1024).then(num(1024)))
	genericMap    = same(series(0, 512))
)

func states(libraries int) func(int) sum {
	return each(func(i int) sum { return of(num(i), num(libraries)) })
}

func dense(length int) func(int) sum { return same(series(1, length).then(num(length))) }

func records(units int) sum {
	kind, active := of(str("id")), boolean(true)
	return each(func(i int) sum { return kind.then(num(i), active, num(0.25)) })(units)
}

// luaLoop gives the checksum of a Lua loop that passes fixed arguments and its counter to Go, and sums the counter.
func luaLoop(arguments sum) func(int) sum {
	return func(units int) sum {
		total := 0
		seen := each(func(turn int) sum {
			total += turn
			return arguments.then(num(turn))
		})(units)
		return seen.then(num(total))
	}
}

func walks() sum {
	walk := func(raise int) (entries sum) {
		for k := 1; k <= 32; k++ {
			held := num(k)
			if k%4 == 0 {
				held = num(k + raise)
			}
			entries += of(num(k), held) + of(str(fmt.Sprintf("k%d", k)), held)
		}
		return entries
	}
	return fold(0, walk(0), walk(32), 16)
}
