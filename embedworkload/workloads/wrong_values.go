package workloads

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
)

// trace is nil except while a wrong batch is run again. It then lists each value that is folded.
var trace *[]string

func note(v lua.LValue) { *trace = append(*trace, spell(v)) }

// spell formats a value for an error message. A table shows as its type alone, as in its checksum.
func spell(v lua.LValue) string {
	if v.Type() == lua.LTTable {
		return v.Type().String()
	}
	return fmt.Sprintf("%.200s", renderValue(v, nil))
}

// mismatch is the error for a wrong value. where is such as "element 700 of unit 3".
func mismatch(where, read, expected string) error {
	return fmt.Errorf("wrong checksum: %s differs: read %s, expected %s", where, read, expected)
}

// wrongValue fails the request with a mismatch.
func wrongValue(where, read, expected string) { abort.Check(mismatch(where, read, expected)) }

// isNumber reports whether v is the number want. Comparing costs less than folding into a checksum, so a unit that
// reads many known values compares each, and returns a precomputed checksum.
func isNumber(v lua.LValue, want float64) bool {
	number, ok := v.(lua.LNumber)
	return ok && float64(number) == want
}

// wrongNumber fails the request for a value that isNumber rejected.
func wrongNumber(where string, read lua.LValue, expected float64) {
	wrongValue(where, spell(read), spell(lua.LNumber(expected)))
}

// values lists what one unit folds, and returns its checksum.
func (u unit) values(i int) (list []string, sum checksum) {
	trace = &list
	defer func() { trace = nil }()
	sum = u(i)
	return list, sum
}

// locateWrongValue runs units again one by one, and fails at the first value that differs.
// It returns if there is none.
func locateWrongValue(units int, do, want unit) {
	for i := range units {
		// Each unit runs only once here: an engine with a data race can be right one time and wrong the next.
		read, sum := do.values(i)
		expected, rightSum := want.values(i)
		if sum == rightSum {
			continue
		}
		at, missing := firstNotIn(read, expected), firstNotIn(expected, read)
		for k := 0; at < 0 && missing < 0 && k < len(read); k++ { // The right values may be in the wrong places.
			if read[k] != expected[k] {
				at, missing = k, k
			}
		}
		if at < 0 && missing < 0 {
			abort.Failf("wrong checksum: a value that unit %d reads differs from the right one by too little to show", i)
		}
		where := fmt.Sprintf("value %d of the %d that unit %d reads", max(at, missing)+1, len(expected), i)
		wrongValue(where, valueAt(read, at), valueAt(expected, missing))
	}
}

// firstNotIn is the index of the first value that others lack, or -1. Some units walk a table, in no fixed order.
func firstNotIn(values, others []string) int {
	others = slices.Clone(others)
	return slices.IndexFunc(values, func(v string) bool {
		at := slices.Index(others, v)
		if at >= 0 {
			others = slices.Delete(others, at, at+1)
		}
		return at < 0
	})
}

func valueAt(values []string, at int) string {
	if at < 0 {
		return "nothing"
	}
	return values[at]
}
