package workloads

import (
	"math"
	"math/bits"
	"strconv"

	lua "github.com/yuin/gopher-lua"
)

// A checksum folds values in order. Each step is one-to-one in the value and in
// the running sum, so a single wrong value always changes the result.
type checksum uint64

const blank checksum = 0

func (c checksum) add(word checksum) checksum {
	return checksum(bits.RotateLeft64(uint64(c+word+1)*0x9e3779b97f4a7c15, 29))
}

func (c checksum) number(n float64) checksum {
	if trace != nil {
		note(lua.LNumber(n))
	}
	return c.addNumber(n)
}

func (c checksum) integer(n int) checksum { return c.number(float64(n)) }

func (c checksum) text(s string) checksum {
	if trace != nil {
		note(lua.LString(s))
	}
	return c.addText(s)
}

func (c checksum) flag(set bool) checksum { return c.value(lua.LBool(set)) }

// value folds what the engine handed back. Anything but a number, a string or a
// boolean counts by its type alone.
func (c checksum) value(v lua.LValue) checksum {
	if trace != nil {
		note(v)
	}
	switch v := v.(type) {
	case lua.LNumber:
		return c.addNumber(float64(v))
	case lua.LString:
		return c.addText(string(v))
	case lua.LBool:
		return c.addText(strconv.FormatBool(bool(v)))
	}
	return c.addText(v.Type().String())
}

func (c checksum) addNumber(n float64) checksum { return c.add(checksum(math.Float64bits(n))) }

func (c checksum) addText(s string) checksum {
	for i := range len(s) {
		c = c.add(checksum(s[i]))
	}
	return c.add(checksum(len(s)))
}
