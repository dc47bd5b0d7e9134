package catalog

// The figures of an engine as a whole.
const (
	ColdStart    = "cold_start"
	ModuleSet    = "module_set"
	ModuleReload = "module_reload"
	// MinimalProgram is linked, not run, so it has no entry.
	MinimalProgram = "minimal_program"
)

const lifecycleSuite = "lifecycle"

var lifecycle = inSuite(lifecycleSuite, []Entry{
	{Name: ColdStart, Units: 1, program: "ledger", checksum: ledger,
		Unit: "From process start to the first Lua result"},
	{Name: ModuleSet, Units: 1, program: "module", checksum: same(each(revision)(32)),
		Unit: "Load and run a set of 32 modules"},
	{Name: ModuleReload, Units: 1, program: "module", checksum: each(func(i int) sum { return revision((i + 1) % 32) }),
		Unit: "From replacing one module to its first new result"},
})

func revision(n int) sum { return of(num((n + 1) + (n + 2) + (n + 3) + (n + 4))) }

// Lifecycle lists the workloads behind the whole-engine figures, under each profile.
func Lifecycle(profiles []string) []Workload { return underProfiles(workloadsOf(lifecycle), profiles) }

// IsLifecycle reports whether the workload gives a whole-engine figure.
func (w Workload) IsLifecycle() bool { return w.Entry().Suite == lifecycleSuite }
