package workloads

import (
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

func init() {
	builtIn["api_mixed_walk_churn"] = workload{gc: harness.GCAutomatic, prepare: mixedWalkChurn}
}

// The table has walkSize dense and walkSize string keys. A unit changes every walkStride-th of each.
const walkSize, walkStride = 32, 4

// walkEntries has, for each number that the table can hold, the checksums of the two entries that hold it.
type walkEntries [2*walkSize + 1]struct {
	index           float64
	name            string
	byIndex, byName checksum
}

// fold returns the checksum of one table entry. For an expected entry it uses a precomputed one, which costs less.
func (e *walkEntries) fold(key, value lua.LValue) checksum {
	if number, ok := value.(lua.LNumber); ok && number >= 1 && number <= 2*walkSize &&
		number == lua.LNumber(int(number)) && trace == nil {
		entry := &e[int(number)]
		if isNumber(key, entry.index) {
			return entry.byIndex
		} else if name, ok := key.(lua.LString); ok && string(name) == entry.name {
			return entry.byName
		}
	}
	return blank.value(key).value(value)
}

func mixedWalkChurn(h host) job {
	table, values, entries := h.minimalState().NewTable(), boxed(2*walkSize+1), &walkEntries{}
	for held := 1; held <= 2*walkSize; held++ {
		k, entry := (held-1)%walkSize+1, &entries[held]
		entry.index, entry.name = float64(k), "k"+strconv.Itoa(k)
		entry.byIndex, entry.byName = blank.integer(k).integer(held), blank.text(entry.name).integer(held)
	}
	for k := 1; k <= walkSize; k++ {
		table.RawSetInt(k, values[k])
		table.RawSetString(entries[k].name, values[k])
	}
	churn := func(offset int) (deleted checksum) {
		for k := walkStride; k <= walkSize; k += walkStride {
			name := entries[k].name
			table.RawSetInt(k, values[k+offset])
			table.RawSetString(name, lua.LNil)
			if got := table.RawGetString(name); got != lua.LNil {
				wrongValue("the deleted field "+name, spell(got), spell(lua.LNil))
			}
			deleted++
			table.RawSetString(name, values[k+offset])
		}
		return deleted
	}
	// Entries are added up, because a walk has no fixed order.
	wantWalk := func(offset int) (sum checksum) {
		for k := 1; k <= walkSize; k++ {
			held := k
			if k%walkStride == 0 {
				held += offset
			}
			sum += blank.integer(k).integer(held) + blank.text(entries[k].name).integer(held)
		}
		return sum
	}
	const deletions = 2 * walkSize / walkStride
	return repeat(func(int) checksum {
		var first, second checksum
		table.ForEach(func(key, value lua.LValue) { first += entries.fold(key, value) })
		deleted := churn(walkSize)
		for key, value := table.Next(lua.LNil); key != lua.LNil; key, value = table.Next(key) {
			second += entries.fold(key, value)
		}
		return blank.add(first).add(second).add(deleted + churn(0))
	}, always(func() checksum { return blank.add(wantWalk(0)).add(wantWalk(walkSize)).add(deletions) }))
}
