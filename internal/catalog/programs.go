package catalog

// wholePrograms has a program in workloads/lua/programs for each entry.
var wholePrograms = withPrograms("programs", "program_", []Entry{})
