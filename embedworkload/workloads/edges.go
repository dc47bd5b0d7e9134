package workloads

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
)

// These workloads check edge values in Lua. A program returns a function of a seed and of check, which has lines like:
//
//	check(tostring(2 ^ 32), -7 % 2) --> "4294967296", 1
//
// The values after the arrow are in Go's syntax. The worker reads and compares them, so that an engine cannot get both
// sides wrong in the same way. Each such line must run once, in order.
func init() {
	for _, group := range []string{"conversions", "strings", "patterns", "tables", "numbers"} {
		builtIn["lang_edges_"+group] = workload{gc: harness.GCAutomatic, prepare: checkedLines}
	}
}

// An expectation is a list of Lua expressions, and the values that it must give.
type expectation struct {
	expressions string
	values      []lua.LValue
}

// checkedLines is a job whose unit gives its seed plus the number of checks that passed.
func checkedLines(h host) job {
	state, expected, passed := h.fullState(), expectationsIn(h.program), 0
	var mistake error
	check := state.NewFunction(func(state *lua.LState) int {
		switch {
		case mistake != nil:
		case passed < len(expected) && !expected[passed].isMetBy(state):
			mistake = expected[passed].mistakeIn(state)
		default:
			passed++
		}
		return 0
	})
	fn := h.export(state)
	return seeded(func(seed lua.LValue) checksum {
		passed = 0
		result := call(state, fn, seed, check)
		abort.Check(mistake) // A failure inside check would reach the user as a Lua error, with a traceback.
		return blank.number(asFloat(result) + float64(passed))
	}, linear(float64(len(expected)), 1))
}

// isMetBy reports whether the arguments of the running Go function are the expected values.
func (e expectation) isMetBy(state *lua.LState) bool {
	for i, want := range e.values {
		if state.Get(i+1) != want {
			return false
		}
	}
	return state.GetTop() == len(e.values)
}

func (e expectation) mistakeIn(state *lua.LState) error {
	read := make([]lua.LValue, state.GetTop())
	for i := range read {
		read[i] = state.Get(i + 1)
	}
	return mismatch(e.expressions, spellAll(read), spellAll(e.values))
}

func spellAll(values []lua.LValue) string {
	if len(values) == 0 {
		return "nothing"
	}
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = spell(v)
	}
	return strings.Join(words, ", ")
}

func expectationsIn(program string) (list []expectation) {
	for line := range strings.Lines(program) {
		line, isCheck := strings.CutPrefix(strings.TrimSpace(line), "check(")
		if !isCheck {
			continue
		}
		expressions, rest, _ := strings.Cut(line, ") --> ")
		e := expectation{expressions: expressions}
		for rest != "" {
			word, err := strconv.QuotedPrefix(rest)
			if err != nil {
				word, _, _ = strings.Cut(rest, ", ")
			}
			e.values = append(e.values, literal(word))
			rest = strings.TrimPrefix(rest[len(word):], ", ")
		}
		list = append(list, e)
	}
	return list
}

// literal reads nil, a boolean, a string or a number, without the engine.
func literal(word string) lua.LValue {
	switch word {
	case "nil":
		return lua.LNil
	case "true", "false":
		return lua.LBool(word == "true")
	}
	if s, err := strconv.Unquote(word); err == nil {
		return lua.LString(s)
	}
	return lua.LNumber(abort.Must(strconv.ParseFloat(word, 64)))
}
