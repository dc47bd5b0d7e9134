package catalog

import (
	"slices"

	"github.com/embedbench/embedbench/internal/workload"
)

// server is the suite that uses an engine as a long-running server does.
var server = inSuite(Server, slices.Concat(wholePrograms, uniqueInputs, parallel, largeData))

// uniqueInputs never give the engine the same input twice, so that a cache pays for its misses.
var uniqueInputs = withPrograms("server", "unique_", []Entry{
	{Name: "unique_patterns", Units: 8000, Unit: "find, match and gmatch, each with a new pattern", checksum: freshPatterns},
	{Name: "unique_substitutions", Units: 8000, Unit: "gsub with new patterns", checksum: freshSubstitutions},
	{Name: "unique_formats", Units: 25_000, Unit: "string.format with new format strings", checksum: freshFormats},
	{Name: "unique_strings", Units: 25_000, Unit: "Make, change and compare new strings", checksum: freshStrings},
	{Name: "unique_numbers", Units: 25_000, Unit: "Add, print and parse new numbers", checksum: freshNumbers},
	{Name: "unique_keys", Units: 16_000, Unit: "Fill, walk and sort tables with new keys", checksum: freshKeys},
	{Name: "unique_metatables", Units: 25_000, Unit: "Use a new metatable, and change it", checksum: freshMetatables},
	{Name: "unique_chunks", Units: 4000, Unit: "Compile and run a new chunk with a new name", checksum: freshChunks},
})

// parallel has the same work on a state for each core. Each is narrow, since few cores show a lock only in busy code.
var parallel = ofKind(workload.Parallel, withPrograms("server", "parallel_", []Entry{
	{Name: "parallel_patterns", Units: 256, Unit: "12 of unique_patterns on each core", checksum: freshPatterns},
	{Name: "parallel_substitutions", Units: 256, Unit: "16 of unique_substitutions on each core", checksum: freshSubstitutions},
	{Name: "parallel_formats", Units: 256, Unit: "32 of unique_formats on each core", checksum: freshFormats},
	{Name: "parallel_strings", Units: 256, Unit: "64 of unique_strings on each core", checksum: freshStrings},
	{Name: "parallel_numbers", Units: 256, Unit: "64 of unique_numbers on each core", checksum: freshNumbers},
	{Name: "parallel_keys", Units: 256, Unit: "48 of unique_keys on each core", checksum: freshKeys},
	{Name: "parallel_metatables", Units: 256, Unit: "48 of unique_metatables on each core", checksum: freshMetatables},
	{Name: "parallel_chunks", Units: 64, Unit: "12 of unique_chunks on each core", checksum: freshChunks},
	{Name: "parallel_calls", Units: 256, Unit: "24 times closures, varargs and an error on each core",
		checksum: seedPlus(8*2 + upTo(8) + 8*0.5)},
	{Name: "parallel_coroutines", Units: 64, Unit: "6 coroutines of 64 steps on each core", checksum: seedPlus(64 * 0.5)},
	{Name: "parallel_states", Units: 64, Unit: "Open, use and close 3 sandboxes on each core", checksum: seedPlus(5)},
}))

var (
	freshPatterns      = seedPlus(float64(len("ABCDEFGH=")) + 1)
	freshSubstitutions = seedPlus(2)
	freshFormats       = seedPlus(float64(len(`user="ABCDEFGH" ABCDEFGH=000 flags=ff took=40ms`)))
	freshStrings       = seedPlus(4*8 + 2)
	freshNumbers       = seedPlus(upTo(16)/4 + float64(len("3000000000")))
	freshKeys          = seedPlus(1 + 2)
	freshMetatables    = seedPlus(3)
	freshChunks        = seedPlus(4)
)

var largeData = []Entry{
	{Name: "large_heap_requests", Kind: workload.LargeHeap, Units: 1, program: "server/graph",
		Unit: "20,000 requests and a collection, beside a 100 MiB graph", checksum: seedPlus(20_000 * (0.5 - 0.25))},
	{Name: "retained_graph", Kind: workload.Retained, Units: 16_384, program: "server/graph",
		Unit: "One of that graph's accounts", checksum: each(func(i int) sum { return series(float64(i)+0.5, 1) })},
	{Name: "retained_keys_16", Kind: workload.Retained, Units: 4096, checksum: same(series(0, 16)),
		Unit: "A table with 16 keys of 16 bytes"},
	{Name: "retained_keys_128", Kind: workload.Retained, Units: 1024, checksum: same(series(0, 16)),
		Unit: "A table with 16 keys of 128 bytes"},
	{Name: "retained_keys_1024", Kind: workload.Retained, Units: 256, checksum: same(series(0, 16)),
		Unit: "A table with 16 keys of 1,024 bytes"},
}
