package catalog

// edges has a program in workloads/lua/language for each entry. A unit gives its seed plus the checks that passed.
var edges = withPrograms("language", "lang_", []Entry{
	{Name: "lang_edges_conversions", Units: 2200, Unit: "Edge values in tostring, tonumber, .. and format",
		checksum: seedPlus(36)},
	{Name: "lang_edges_strings", Units: 6200, Unit: "Edge values in string functions and comparisons",
		checksum: seedPlus(30)},
	{Name: "lang_edges_patterns", Units: 1500, Unit: "Edge values in find, match, gmatch and gsub",
		checksum: seedPlus(30)},
	{Name: "lang_edges_tables", Units: 2600, Unit: "Edge values as keys, in lists and in varargs",
		checksum: seedPlus(24)},
	{Name: "lang_edges_numbers", Units: 5700, Unit: "Edge values in constants, operators and math",
		checksum: seedPlus(38)},
})
