package workloads

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

func init() {
	builtIn["api_dense"] = workload{gc: harness.GCAutomatic, prepare: timedTables(denseTables(256))}
	builtIn["api_wide_numeric_scan"] = workload{gc: harness.GCAutomatic, prepare: timedTables(wideTables)}
	builtIn["api_repeated_record"] = workload{gc: harness.GCAutomatic, prepare: timedTables(repeatedRecords)}
	builtIn["api_unique_record"] = workload{gc: harness.GCAutomatic, prepare: timedTables(uniqueRecords)}
	builtIn["api_shared_prefix_unique_record"] = workload{gc: harness.GCAutomatic, prepare: timedTables(sharedPrefixRecords)}
	builtIn["api_generic_map"] = workload{gc: harness.GCAutomatic, prepare: timedTables(genericMaps)}
	for name, shape := range map[string]func(*lua.LState) tableShape{
		"retained_dense_tables":        denseTables(64),
		"retained_wide_numeric_tables": wideTables,
		"retained_repeated_records":    repeatedRecords,
		"retained_unique_records":      uniqueRecords,
		"retained_generic_maps":        genericMaps,
	} {
		builtIn[name] = retainedTables(shape)
	}
}

// A tableShape is a way to fill a table and read it back.
type tableShape struct {
	stage func(units int)
	build func(i int) *lua.LTable
	read  func(table *lua.LTable, i int) checksum
	want  unit
}

func timedTables(shape func(*lua.LState) tableShape) func(host) job {
	return func(h host) job {
		s := shape(h.minimalState())
		j := repeat(func(i int) checksum {
			escapedTable = s.build(i)
			return s.read(escapedTable, i)
		}, s.want)
		j.stage = s.stage
		return j
	}
}

func retainedTables(shape func(*lua.LState) tableShape) workload {
	return workload{gc: harness.GCRetained, prepare: func(h host) job {
		s := shape(h.minimalState())
		if s.stage == nil {
			return retain(s.build, s.read, s.want)
		}
		return retain(s.build, s.read, s.want).staging(s.stage)
	}}
}

// boxed returns the numbers from 0 to count-1 as ready values, for workloads
// that are about the table and not about the cost of making a number.
func boxed(count int) []lua.LValue {
	values := make([]lua.LValue, count)
	for n := range values {
		values[n] = lua.LNumber(n)
	}
	return values
}

// sequence is a table of the values number(1) to number(length).
func sequence(length int, number func(k int) float64, build func(int) *lua.LTable) tableShape {
	numbers, sum := make([]float64, length), blank
	for k := range numbers {
		numbers[k] = number(k + 1)
		sum = sum.number(numbers[k])
	}
	sum = sum.integer(length)
	return tableShape{
		build: build,
		read: func(table *lua.LTable, i int) checksum {
			for k, want := range numbers {
				if got := table.RawGetInt(k + 1); !isNumber(got, want) {
					wrongNumber(fmt.Sprintf("element %d of the table of unit %d", k+1, i), got, want)
				}
			}
			if got := table.Len(); got != length {
				wrongNumber(fmt.Sprintf("the length of the table of unit %d", i), lua.LNumber(got), float64(length))
			}
			return sum
		},
		want: known(sum),
	}
}

func denseTables(length int) func(*lua.LState) tableShape {
	return func(state *lua.LState) tableShape {
		values := boxed(length + 1)
		return sequence(length, func(k int) float64 { return float64(k) }, func(int) *lua.LTable {
			table := state.CreateTable(0, 0)
			for k := 1; k <= length; k++ {
				table.RawSetInt(k, values[k])
			}
			return table
		})
	}
}

const wideLength = 1024

// wideNumber is fractional and large, so that no engine has it preloaded.
func wideNumber(k int) float64 { return 100000.5 + float64(k) }

func wideTables(state *lua.LState) tableShape {
	return sequence(wideLength, wideNumber, func(int) *lua.LTable {
		table := state.CreateTable(wideLength, 0)
		for k := 1; k <= wideLength; k++ {
			table.RawSetInt(k, lua.LNumber(wideNumber(k)))
		}
		return table
	})
}

func genericMaps(state *lua.LState) tableShape {
	const size = 512
	keys, values := newKeyring(size), boxed(size)
	want := blank
	for k := range size {
		want = want.integer(k)
	}
	return tableShape{
		build: func(int) *lua.LTable {
			table := state.NewTable()
			for k, value := range values {
				table.RawSetString(keys.at(k), value)
			}
			return table
		},
		read: func(table *lua.LTable, i int) checksum {
			for k := range size {
				if got := table.RawGetString(keys.at(k)); !isNumber(got, float64(k)) {
					wrongNumber(fmt.Sprintf("the field %q of the map of unit %d", keys.at(k), i), got, float64(k))
				}
			}
			return want
		},
		want: known(want),
	}
}
