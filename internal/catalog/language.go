package catalog

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/embedbench/embedbench/internal/workload"
)

// language is the suite that covers the parts of an engine that the other suites do not run.
var language = inSuite(Language, slices.Concat(languageInLua, languageInGo, edges, growth))

var languageInGo = []Entry{
	{Name: "lang_api_checks", Units: 530_000, Unit: "CheckInt, CheckTable and the other argument checks",
		checksum: number(func(x float64) float64 { return x + x + x + 7 + 4 })},
	{Name: "lang_api_options", Units: 610_000, Unit: "OptInt, OptString and the other optional arguments",
		checksum: number(func(x float64) float64 { return x + 12 + x + x + 5 })},
	{Name: "lang_api_conversions", Units: 520_000, Unit: "ToInt, ToString and the other conversions",
		checksum: number(func(x float64) float64 { return x + x + x + float64(len("on")) + 5 })},
	{Name: "lang_api_stack", Units: 460_000, Unit: "Push, Insert, Replace, Remove, SetTop and Pop",
		checksum: number(func(x float64) float64 { return x + 3 })},
	{Name: "lang_api_fields", Units: 160_000, Unit: "Get and set fields, keys and globals",
		checksum: number(func(x float64) float64 { return x })},
	{Name: "lang_api_raw", Units: 450_000, Unit: "RawGet, RawSet, Next and ForEach of a state",
		checksum: number(func(x float64) float64 { return x + 1 })},
	{Name: "lang_api_lists", Units: 340_000, Unit: "Insert, Remove, MaxN and the hash part of a table",
		checksum: number(func(x float64) float64 { return x + 4 + 3 })},
	{Name: "lang_api_operators", Units: 160_000, Unit: "ObjLen, Concat, LessThan, Equal and RawEqual",
		checksum: number(func(x float64) float64 { return x + float64(len("ab")+len("a")) + 2 })},
	{Name: "lang_api_threads", Units: 73_000, Unit: "NewThread, Resume, Yield and Status",
		checksum: number(func(x float64) float64 { return (x + 1) + 1 })},
	{Name: "lang_api_userdata", Units: 120_000, Unit: "Make a userdata of a registered type for each call",
		checksum: number(func(x float64) float64 { return x + 1 })},
	{Name: "lang_api_metatables", Units: 220_000, Unit: "Get and set a metatable, and call a metamethod",
		checksum: number(func(x float64) float64 { return x + 2 })},
	{Name: "lang_api_modules", Units: 41_000, Unit: "Register, preload and fill modules",
		checksum: number(func(x float64) float64 { return x + 1 })},
	{Name: "lang_api_calls", Units: 88_000, Unit: "NewClosure, environments, Call and GPCall",
		checksum: number(func(x float64) float64 { return x + x })},
	{Name: "lang_api_chunks", Units: 1300, Unit: "DoString of one statement, and DoFile of /dev/null",
		checksum: number(func(x float64) float64 { return x + 1 })},
	{Name: "lang_api_libraries", Units: 18_000, Unit: "Open four libraries in a state that exists",
		checksum: number(math.Abs)},
	{Name: "lang_api_parallel_states", Units: 8300, Unit: "Run four states, each on a goroutine",
		program: "language/api_parallel_states", checksum: sixteen(func(x, k float64) float64 { return 4 * (k + x) })},
	{Name: "lang_api_small_states", Units: 58_000, Unit: "Make, call and close a state whose stacks start small",
		program: "language/api_growing_stack", checksum: number(func(x float64) float64 { return x })},
	{Name: "lang_api_growing_stack", Units: 11_000, Unit: "Recurse in a new state whose stacks start small",
		program: "language/api_growing_stack", checksum: number(func(x float64) float64 { return x + 48 })},
}

// withPrograms sets each entry's program to folder/NAME, where NAME is the entry's name without the prefix.
func withPrograms(folder, prefix string, entries []Entry) []Entry {
	for i := range entries {
		entries[i].program = folder + "/" + strings.TrimPrefix(entries[i].Name, prefix)
	}
	return entries
}

func ofKind(kind workload.Kind, entries []Entry) []Entry {
	for i := range entries {
		entries[i].Kind = kind
	}
	return entries
}

// number gives the checksum of a unit that returns result(x) for its seed x, rounded to three decimals.
func number(result func(x float64) float64) func(units int) sum {
	return cycling(func(seed int) sum { return of(num(math.Round(1000*result(float64(seed))) / 1000)) })
}

// seedPlus gives the checksum of a unit that returns its seed plus base.
func seedPlus(base float64) func(units int) sum {
	return number(func(seed float64) float64 { return seed + base })
}

// sixteen gives the checksum of a unit that returns the sum of term(x, k) for k from 1 to 16.
func sixteen(term func(x, k float64) float64) func(units int) sum {
	return number(func(x float64) (total float64) {
		for k := 1.0; k <= 16; k++ {
			total += term(x, k)
		}
		return total
	})
}

// text gives the checksum of a unit that returns a string made from its seed, a single digit.
func text(result func(seed string) string) func(units int) sum {
	return cycling(func(seed int) sum { return of(str(result(strconv.Itoa(seed)))) })
}

// upTo is the sum of the numbers from 1 to n.
func upTo(n float64) float64 { return n * (n + 1) / 2 }
