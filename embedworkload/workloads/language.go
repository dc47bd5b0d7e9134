package workloads

import (
	"fmt"
	"math"
	"os"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
)

// This file has what the workloads of the language suite share. Each gives one result for a seed.

// rounded returns a value's checksum. It rounds a number to three decimals, as math libraries differ in the last bits.
func rounded(v lua.LValue) checksum {
	if n, ok := v.(lua.LNumber); ok {
		return blank.number(math.Floor(float64(n)*1000+0.5) / 1000)
	}
	return blank.value(v)
}

// number expects the result that a formula gives for the seed x.
func number(formula func(x float64) float64) unit {
	return func(seed int) checksum { return rounded(lua.LNumber(formula(float64(seed)))) }
}

// linear expects base + slope × seed.
func linear(base, slope float64) unit {
	return number(func(x float64) float64 { return base + slope*x })
}

// text expects a format with the seed filled in.
func text(format string) unit {
	return func(seed int) checksum { return blank.text(fmt.Sprintf(format, seed)) }
}

// calling is a workload whose program returns a function from a seed to one result.
func calling(want unit) workload {
	return workload{gc: harness.GCAutomatic, prepare: func(h host) job {
		state := h.fullState()
		fn := h.export(state)
		return seeded(func(seed lua.LValue) checksum { return rounded(call(state, fn, seed)) }, want)
	}}
}

// printing is like [calling], but discards the engine's standard output.
func printing(want unit) workload {
	w := calling(want)
	prepare := w.prepare
	w.prepare = func(h host) job {
		j, nowhere := prepare(h), abort.Must(os.OpenFile(os.DevNull, os.O_WRONLY, 0))
		run := j.run
		j.run = func(units int) checksum {
			defer func(log *os.File) { os.Stdout = log }(os.Stdout)
			os.Stdout = nowhere
			return run(units)
		}
		return j
	}
	return w
}
