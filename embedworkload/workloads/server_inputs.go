package workloads

import (
	"fmt"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

// These workloads give the engine inputs that never repeat, on one state or on many at once.
// Each program is in workloads/lua/server.
func init() {
	for name, p := range map[string]freshProgram{
		"patterns":      {base: 10, perUnit: 12},
		"substitutions": {base: 2, perUnit: 16},
		"formats":       {base: 47, perUnit: 32},
		"strings":       {base: 34, perUnit: 64},
		"numbers":       {base: 44, perUnit: 64},
		"keys":          {base: 3, perUnit: 48},
		"metatables":    {base: 3, perUnit: 48},
		"chunks":        {base: 4, perUnit: 12, needs: []need{globals("loadstring")}},
	} {
		builtIn["unique_"+name] = workload{gc: harness.GCAutomatic, needs: p.needs, prepare: p.onOneState}
		builtIn["parallel_"+name] = p.inParallel()
	}
	builtIn["parallel_calls"] = freshProgram{base: 56, perUnit: 24}.inParallel()
	builtIn["parallel_coroutines"] = freshProgram{base: 32, perUnit: 6}.inParallel()
	builtIn["parallel_states"] = freshProgram{base: 5, perUnit: 3, statePerCall: true}.inParallel()
}

// A freshProgram returns a function of a seed, a word and a serial number, whose result is base + seed.
type freshProgram struct {
	base float64
	// perUnit is how many calls each state makes in a unit of the parallel workload: about 0.3 ms of them.
	perUnit int
	// statePerCall has each call of the parallel workload open and close a sandbox.
	statePerCall bool
	needs        []need
}

// nextSerial is the first serial number that this process has not used. All have ten digits, or seven in base 36.
var nextSerial int64 = 3_000_000_000

// Every other call in parallel has one of a few popular inputs, so that a shared cache is both read and written.
const popularSerial, popularSerials = 2_900_000_000, 4

// takeSerials returns the first of count new serial numbers.
func takeSerials(count int) int64 {
	nextSerial += int64(count)
	return nextSerial - int64(count)
}

// callWithFresh calls a program's function with a serial number, and with the word of eight letters and digits that it gives.
func callWithFresh(state *lua.LState, fn, seed lua.LValue, serial int64) lua.LValue {
	word := strconv.AppendInt(append(make([]byte, 0, 8), 'k'), serial, 36)
	return call(state, fn, seed, lua.LString(word), lua.LNumber(serial))
}

func (p freshProgram) onOneState(h host) job {
	state := h.fullState()
	fn := h.export(state)
	return seeded(func(seed lua.LValue) checksum {
		return blank.value(callWithFresh(state, fn, seed, takeSerials(1)))
	}, linear(p.base, 1))
}

// inParallel is the workload in which every core has a state of its own, and all share the compiled program.
// The collector is off, since its threads would compete with the lanes for cores.
func (p freshProgram) inParallel() workload {
	return workload{gc: harness.GCOff, needs: append(p.needs, needsProtos...), prepare: func(h host) job {
		proto := h.load(h.minimalState()).Proto
		// Each lane makes its own state, so that no two states share a cache line.
		sites := make([]callSite, harness.Lanes())
		harness.InParallel(func(lane int) {
			state := lua.NewState(h.options)
			sites[lane] = callSite{state: state, fn: instantiate(state, proto)}
		})
		callOn := func(lane int, seed lua.LValue, serial int64) lua.LValue {
			if !p.statePerCall {
				return callWithFresh(sites[lane].state, sites[lane].fn, seed, serial)
			}
			state := openSandbox(h.options)
			defer state.Close()
			return callWithFresh(state, instantiate(state, proto), seed, serial)
		}

		// runUnit is one lane's calls of a unit. It returns the last result.
		runUnit := func(lane int, seed lua.LValue, firstSerial int64) (result lua.LValue) {
			want := p.base + asFloat(seed)
			for k := range p.perUnit {
				serial := firstSerial + int64(lane*p.perUnit+k)
				if k%2 == 1 {
					serial = popularSerial + int64((lane+k/2)%popularSerials)
				}
				if result = callOn(lane, seed, serial); !isNumber(result, want) {
					wrongNumber(fmt.Sprint("the result of state ", lane+1), result, want)
				}
			}
			return result
		}
		return inRounds(runUnit, len(sites)*p.perUnit, linear(p.base, 1))
	}}
}

// unitsPerRound is how many units the lanes run each time that they have gathered, which takes longer than a unit.
const unitsPerRound = 3

// inRounds is a job whose unit calls do on every lane, with a seed and the first of so many new serial numbers.
// The first lane's result is the unit's.
func inRounds(do func(lane int, seed lua.LValue, firstSerial int64) lua.LValue, serials int, want unit) job {
	var results [unitsPerRound]lua.LValue
	values, batch := boxed(seeds), 0
	j := repeat(func(i int) checksum {
		if i%unitsPerRound == 0 {
			count := min(unitsPerRound, batch-i)
			first := takeSerials(count * serials)
			harness.InParallel(func(lane int) {
				for k := range count {
					if result := do(lane, values[(i+k)%seeds], first+int64(k*serials)); lane == 0 {
						results[k] = result
					}
				}
			})
		}
		return blank.value(results[i%unitsPerRound])
	}, cycling(seeds, want))
	j.stage = func(units int) { batch = units }
	return j
}
