// Package workloads holds the work that embedbench measures: the built-in workloads
// and users' scripts, all through the engine's exported Go API. Each file has one
// family, and registers its workloads by name in an init function.
package workloads

import (
	"reflect"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
)

// A workload is a kind of work, before it is prepared.
type workload struct {
	gc harness.GCMode
	// wholeHeap is set for a retained workload that weighs the whole process.
	wholeHeap bool
	// needs are the parts that the workload uses and that an engine may lack.
	needs []need
	// prepare makes what all units share. It is never timed.
	prepare func(host) job
}

// builtIn has the workloads by name. The runner's catalog has an entry for each.
var builtIn = map[string]workload{}

// Prepare makes the job that a request names.
func Prepare(req harness.Request) harness.Job {
	w, ok := builtIn[req.Workload]
	if req.Script != "" {
		w, ok = userScript(req), true
	}
	if !ok {
		abort.Failf("unknown workload %q", req.Workload)
	}
	if missing := missingAPI(w.needs, req.Profile); missing != "" {
		abort.Failf("the engine has no %s", missing)
	}
	j := w.prepare(newHost(req.Profile, req.Program))
	prepared := harness.Job{
		GC:        w.gc,
		WholeHeap: w.wholeHeap,
		Stage:     j.stage,
		Run:       func(units int) uint64 { return uint64(j.run(units)) },
		Verify:    func(units int, sum uint64) uint64 { return uint64(j.verify(units, checksum(sum))) },
		Release:   func() { escapedState, escapedTable = nil, nil },
	}
	if j.complete != nil {
		j.complete(&prepared)
	}
	return prepared
}

// DescribeEngine names the linked engine, and the optional API that it lacks.
func DescribeEngine() *harness.Description {
	d := &harness.Description{
		EnginePackage:      reflect.TypeFor[lua.LState]().PkgPath(),
		MissingForWorkload: map[string]string{},
		MissingForProfile:  map[string]string{},
	}
	for name, w := range builtIn {
		if missing := missingAPI(w.needs, ""); missing != "" {
			d.MissingForWorkload[name] = missing
		}
	}
	for name := range profiles {
		if missing := missingAPI(nil, name); missing != "" {
			d.MissingForProfile[name] = missing
		}
	}
	return d
}
