package main

import (
	"strconv"

	lua "github.com/yuin/gopher-lua"
)

func init() {
	workloads["api_mixed_walk_churn"] = workload{gc: gcAutomatic, yieldEvery: 32, prepare: mixedWalkChurn}
}

// The table has walkSize dense and walkSize string keys. A unit changes every walkStride-th of each.
const walkSize, walkStride = 32, 4

func mixedWalkChurn(h host) job {
	table, values := h.minimalState().NewTable(), boxed(2*walkSize+1)
	var names [walkSize + 1]string
	var before, after checksum
	for k := 1; k <= walkSize; k++ {
		names[k] = "k" + strconv.Itoa(k)
		table.RawSetInt(k, values[k])
		table.RawSetString(names[k], values[k])
		changed := k
		if k%walkStride == 0 {
			changed += walkSize
		}
		// Entries are added up, because a walk has no fixed order.
		before += blank.integer(k).integer(k) + blank.text(names[k]).integer(k)
		after += blank.integer(k).integer(changed) + blank.text(names[k]).integer(changed)
	}
	churn := func(offset int) (deleted checksum) {
		for k := walkStride; k <= walkSize; k += walkStride {
			table.RawSetInt(k, values[k+offset])
			table.RawSetString(names[k], lua.LNil)
			if table.RawGetString(names[k]) == lua.LNil {
				deleted++
			}
			table.RawSetString(names[k], values[k+offset])
		}
		return deleted
	}
	const deletions = walkSize / walkStride
	return repeat(func(int) checksum {
		var first, second checksum
		table.ForEach(func(key, value lua.LValue) { first += blank.value(key).value(value) })
		deleted := churn(walkSize)
		for key, value := table.Next(lua.LNil); key != lua.LNil; key, value = table.Next(key) {
			second += blank.value(key).value(value)
		}
		return blank.add(first).add(second).add(deleted + churn(0))
	}, always(blank.add(before).add(after).add(2*deletions)))
}
