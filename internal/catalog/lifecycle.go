package catalog

import "github.com/embedbench/embedbench/internal/workload"

// lifecycleSuite has the start-up and module-loading workloads that `measure` reports. No --suite selects it.
const lifecycleSuite = "lifecycle"

var lifecycle = inSuite(lifecycleSuite, []Entry{
	{Name: "cold_start", Kind: workload.ColdStart, Units: 1, program: "ledger", checksum: ledger},
	{Name: "module_set", Kind: workload.Lifecycle, Units: 1, program: "module", checksum: same(each(revision)(32))},
	{Name: "module_reload", Kind: workload.Lifecycle, Units: 1, program: "module",
		checksum: each(func(i int) sum { return revision((i + 1) % 32) })},
})

func revision(n int) sum { return of(num((n + 1) + (n + 2) + (n + 3) + (n + 4))) }
