package catalog

import (
	"math"
	"strconv"
)

// A sum is a checksum, as docs/protocol.md defines it. The runner computes the expected one with code of its own,
// so that a mistake in the worker cannot pass its own check.

type sum uint64

func fold(start sum, words ...sum) sum {
	for _, word := range words {
		product := (start + word + 1) * 0x9e3779b97f4a7c15
		start = product<<29 | product>>35
	}
	return start
}

// A value is the words that one Lua value adds to a checksum.
type value []sum

func num[N int | float64](n N) value { return value{sum(math.Float64bits(float64(n)))} }

func str(s string) value {
	words := make(value, 0, len(s)+1)
	for _, b := range []byte(s) {
		words = append(words, sum(b))
	}
	return append(words, sum(len(s)))
}

func boolean(b bool) value { return str(strconv.FormatBool(b)) }

func raw(s sum) value { return value{s} }

func (s sum) then(values ...value) sum {
	for _, v := range values {
		s = fold(s, v...)
	}
	return s
}

func of(values ...value) sum { return sum(0).then(values...) }

// each gives the checksum of a batch whose unit i has the checksum unit(i).
func each(unit func(i int) sum) func(units int) sum {
	return func(units int) (total sum) {
		for i := range units {
			total = fold(total, unit(i))
		}
		return total
	}
}

func same(unit sum) func(units int) sum { return each(func(int) sum { return unit }) }

// cycling gives the checksum of a batch whose unit i has the seed i mod 10.
func cycling(unit func(seed int) sum) func(units int) sum {
	const period = 10
	return func(units int) sum {
		cycle := make([]sum, period)
		for seed := range cycle {
			cycle[seed] = unit(seed)
		}
		return each(func(i int) sum { return cycle[i%period] })(units)
	}
}

// series folds count numbers that rise by 1 from first.
func series(first float64, count int) (total sum) {
	for k := range count {
		total = total.then(num(first + float64(k)))
	}
	return total
}
