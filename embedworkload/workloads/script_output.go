package workloads

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
)

const maxTranscript = 64 << 10

func (s *script) write(text string) {
	// The hardware CRC keeps long output from costing the unit much time.
	s.sum = s.sum.add(checksum(crc32.ChecksumIEEE(unsafe.Slice(unsafe.StringData(text), len(text)))))
	if s.transcript != nil {
		s.transcript.WriteString(text[:min(len(text), max(0, maxTranscript-s.transcript.Len()))])
	}
}

// captureOutput diverts print, io.write and io.stdout:write into the checksum.
func (s *script) captureOutput() {
	state := s.state
	state.SetGlobal("print", state.NewFunction(func(state *lua.LState) int {
		for k := 1; k <= state.GetTop(); k++ {
			if k > 1 {
				s.write("\t")
			}
			s.write(state.ToStringMeta(state.Get(k)).String())
		}
		s.write("\n")
		return 0
	}))

	library := state.GetGlobal("io")
	stdout, currentOutput := field(library, "stdout"), field(library, "output")
	divert := func(owner lua.LValue, firstText int, target func(*lua.LState) lua.LValue) {
		original, ok := field(owner, "write").(*lua.LFunction)
		if !ok {
			abort.Failf("the engine's io library has no write function")
		}
		diverted := state.NewFunction(func(state *lua.LState) int {
			if target(state) != stdout {
				return original.GFunction(state)
			}
			for k := firstText; k <= state.GetTop(); k++ {
				s.write(state.CheckString(k))
			}
			state.Push(lua.LTrue)
			return 1
		})
		// The original finds the current output through the upvalues of whichever function is running.
		diverted.Env, diverted.Upvalues = original.Env, original.Upvalues
		state.SetField(owner, "write", diverted)
	}
	divert(library, 1, func(state *lua.LState) lua.LValue { return call(state, currentOutput) })
	divert(field(state.GetMetatable(stdout), "__index"), 2, func(state *lua.LState) lua.LValue { return state.Get(1) })
}

// transcribe spells out what the first units print and return, so that the
// runner can show a difference between engines.
func (s *script) transcribe(j harness.Job, units int) (string, uint64) {
	s.transcript = &strings.Builder{}
	s.write(s.setUpOutput)
	sum := blank
	for range units {
		sum = sum.add(checksum(j.Exercise(1)))
		s.write(fmt.Sprintf("returned (%s)\n", render(s.results)))
	}
	return s.transcript.String(), uint64(sum)
}

// render spells values out the same way on every engine: fields sorted, and no addresses.
func render(values []lua.LValue) string {
	seen := map[*lua.LTable]bool{}
	parts := make([]string, len(values))
	for k, v := range values {
		parts[k] = renderValue(v, seen)
	}
	return strings.Join(parts, ", ")
}

func renderValue(v lua.LValue, seen map[*lua.LTable]bool) string {
	switch v := v.(type) {
	case lua.LNumber:
		return strconv.FormatFloat(float64(v), 'g', -1, 64)
	case lua.LString:
		return strconv.Quote(string(v))
	case lua.LBool:
		return strconv.FormatBool(bool(v))
	case *lua.LTable:
		if seen[v] {
			return "{...}"
		}
		seen[v] = true
		return renderTable(v, seen)
	}
	return v.Type().String()
}

func renderTable(table *lua.LTable, seen map[*lua.LTable]bool) string {
	type entry struct {
		key   string
		value lua.LValue
	}
	var entries []entry
	table.ForEach(func(key, value lua.LValue) {
		name := "table"
		if key.Type() != lua.LTTable {
			name = renderValue(key, seen)
		}
		entries = append(entries, entry{name, value})
	})
	// Sorting first decides where a table that appears twice is spelled out.
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	fields := make([]string, len(entries))
	for k, e := range entries {
		fields[k] = "[" + e.key + "]=" + renderValue(e.value, seen)
	}
	slices.Sort(fields) // Keys that are tables or functions all have one name.
	return "{" + strings.Join(fields, ", ") + "}"
}
