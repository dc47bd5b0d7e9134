package workloads

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

// These three give the figures that `embedbench measure` reports for an engine as a whole.
func init() {
	builtIn["cold_start"] = workload{gc: harness.GCAutomatic, prepare: compileExecute}
	builtIn["module_set"] = workload{gc: harness.GCAutomatic, prepare: moduleSet}
	builtIn["module_reload"] = workload{gc: harness.GCAutomatic, prepare: moduleReload}
}

const moduleCount = 32

// An application is a state with a set of modules that `require` can load.
type application struct {
	state     *lua.LState
	names     [moduleCount]lua.LValue
	revisions [moduleCount]host
}

func newApplication(h host) *application {
	app := &application{state: h.fullState()}
	for k := range moduleCount {
		app.names[k] = lua.LString(fmt.Sprint("module", k))
		app.revisions[k] = host{program: fmt.Sprintf("local revision = %d %s", k, h.program)}
	}
	return app
}

// replace installs a revision as module k and returns its first result.
func (a *application) replace(k, revision int) checksum {
	packages := a.state.GetGlobal("package")
	a.state.SetTable(field(packages, "preload"), a.names[k], a.revisions[revision].load(a.state))
	a.state.SetTable(field(packages, "loaded"), a.names[k], lua.LNil)
	module := call(a.state, a.state.GetGlobal("require"), a.names[k])
	return blank.value(call(a.state, field(module, "evaluate"), lua.LNumber(4)))
}

func wantRevision(revision int) checksum { return blank.integer(4*revision + 10) }

func (a *application) loadAll(int) checksum {
	return unit(func(k int) checksum { return a.replace(k, k) }).times(moduleCount)
}

func moduleSet(h host) job {
	return repeat(newApplication(h).loadAll, always(func() checksum { return unit(wantRevision).times(moduleCount) }))
}

func moduleReload(h host) job {
	app := newApplication(h)
	app.loadAll(0)
	return repeat(
		func(i int) checksum { return app.replace(0, (i+1)%moduleCount) },
		func(i int) checksum { return wantRevision((i + 1) % moduleCount) })
}
