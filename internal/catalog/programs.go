package catalog

import "github.com/embedbench/embedbench/internal/answer"

// wholePrograms has a program in workloads/lua/programs for each entry.
var wholePrograms = withPrograms("programs", "program_", []Entry{
	{Name: "program_nbody", Units: 700, Unit: "Move five bodies under gravity for six steps",
		checksum: number(answer.NBody)},
	{Name: "program_binary_trees", Units: 650, Unit: "Build, walk and drop 15 binary trees",
		checksum: number(answer.BinaryTrees)},
	{Name: "program_permutations", Units: 500, Unit: "Try all 120 round trips through five stops",
		checksum: number(answer.Permutations)},
	{Name: "program_scheduler", Units: 420, Unit: "Dispatch seven periodic tasks 48 times from a heap",
		checksum: number(answer.Scheduler)},
	{Name: "program_json", Units: 420, Unit: "Decode a JSON order in Lua, total it and encode it",
		checksum: cycling(func(seed int) sum { return of(str(answer.JSON(seed))) })},
	{Name: "program_templates", Units: 440, Unit: "Parse an HTML template and render a page",
		checksum: cycling(func(seed int) sum { return of(str(answer.Templates(seed))) })},
})
