package workloads

import lua "github.com/yuin/gopher-lua"

type recordKeys [4]string

// records have the fields "id", i, true and 0.25 under keysOf(i).
func records(state *lua.LState, keysOf func(i int) recordKeys) tableShape {
	return tableShape{
		build: func(i int) *lua.LTable {
			keys, record := keysOf(i), state.CreateTable(0, 4)
			record.RawSetString(keys[0], lua.LString("id"))
			record.RawSetString(keys[1], lua.LNumber(i))
			record.RawSetString(keys[2], lua.LTrue)
			record.RawSetString(keys[3], lua.LNumber(0.25))
			return record
		},
		read: func(record *lua.LTable, i int) checksum {
			sum := blank
			for _, key := range keysOf(i) {
				sum = sum.value(record.RawGetString(key))
			}
			return sum
		},
		want: func(i int) checksum { return blank.text("id").integer(i).flag(true).number(0.25) },
	}
}

func repeatedRecords(state *lua.LState) tableShape {
	return records(state, func(int) recordKeys { return recordKeys{"kind", "serial", "active", "weight"} })
}

func uniqueRecords(state *lua.LState) tableShape {
	keys := &keyring{}
	shape := records(state, func(i int) recordKeys {
		return recordKeys{keys.at(4 * i), keys.at(4*i + 1), keys.at(4*i + 2), keys.at(4*i + 3)}
	})
	shape.stage = func(units int) { keys.renew(4 * units) }
	return shape
}

func sharedPrefixRecords(state *lua.LState) tableShape {
	keys := &keyring{}
	shape := records(state, func(i int) recordKeys {
		return recordKeys{"kind", keys.at(3 * i), keys.at(3*i + 1), keys.at(3*i + 2)}
	})
	shape.stage = func(units int) { keys.renew(3 * units) }
	return shape
}
