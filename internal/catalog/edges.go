package catalog

// edges has a program in workloads/lua/language for each entry.
var edges = withPrograms("language", "lang_", []Entry{
	{Name: "lang_edges_conversions", Units: 2200, Unit: "Edge values in tostring, tonumber, .. and format",
		checksum: checks(36)},
	{Name: "lang_edges_strings", Units: 6200, Unit: "Edge values in string functions and comparisons",
		checksum: checks(30)},
	{Name: "lang_edges_patterns", Units: 1500, Unit: "Edge values in find, match, gmatch and gsub",
		checksum: checks(30)},
	{Name: "lang_edges_tables", Units: 2600, Unit: "Edge values as keys, in lists and in varargs",
		checksum: checks(24)},
	{Name: "lang_edges_numbers", Units: 5700, Unit: "Edge values in constants, operators and math",
		checksum: checks(38)},
})

// checks gives the checksum of a unit that passes so many checks, and adds that count to its seed.
func checks(count float64) func(units int) sum {
	return number(func(x float64) float64 { return x + count })
}
