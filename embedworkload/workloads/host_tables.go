package workloads

import lua "github.com/yuin/gopher-lua"

func init() {
	builtIn["retained_deleted_keys"] = retainedTables(emptiedTables)
	builtIn["retained_sparse_tables"] = retainedTables(sparseTables)
}

// emptiedTables builds tables in which 127 unique keys are set and deleted in turn, and one more stays.
func emptiedTables(state *lua.LState) tableShape {
	const visitors = 128
	keys := &keyring{}
	return tableShape{
		stage: func(units int) { keys.renew(visitors * units) },
		build: func(i int) *lua.LTable {
			table := state.CreateTable(0, 0)
			for k := range visitors - 1 {
				table.RawSetString(keys.at(visitors*i+k), lua.LTrue)
				table.RawSetString(keys.at(visitors*i+k), lua.LNil)
			}
			table.RawSetString(keys.at(visitors*(i+1)-1), lua.LNumber(i))
			return table
		},
		read: func(table *lua.LTable, _ int) checksum {
			sum := blank
			table.ForEach(func(_, value lua.LValue) { sum = sum.value(value) })
			return sum
		},
		want: blank.integer,
	}
}

func sparseTables(state *lua.LState) tableShape {
	keys := []lua.LValue{lua.LNumber(500), lua.LNumber(2000), lua.LNumber(1 << 30)}
	return tableShape{
		build: func(i int) *lua.LTable {
			table := state.CreateTable(0, 0)
			for k, key := range keys {
				table.RawSet(key, lua.LNumber(i+k))
			}
			return table
		},
		read: func(table *lua.LTable, _ int) checksum {
			sum := blank
			for _, key := range keys {
				sum = sum.value(table.RawGet(key))
			}
			return sum
		},
		want: func(i int) checksum { return blank.integer(i).integer(i + 1).integer(i + 2) },
	}
}
