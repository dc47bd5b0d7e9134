package workloads

import (
	"context"
	"maps"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
)

// A script is a user's Lua file, run from its own folder.
type script struct {
	host
	harness.Hosting
	file   string
	inputs inputs
	// sources has the text of each Lua file that was loaded, if every unit loads them again.
	sources map[string][]byte
	// files holds the SHA-256 of the script and of each Lua file that it loaded.
	files map[string]string
	// accessed has the lines of Reply.Accessed. It is nil unless the runner asks for them.
	accessed map[string]bool

	// state is the latest that was opened, and cancel ends its context.
	state  *lua.LState
	cancel context.CancelFunc
	// step is what a unit calls, with args. It is the chunk itself if chunkIsUnit.
	step        *lua.LFunction
	args        []lua.LValue
	chunkIsUnit bool
	// pristine is the inputs as the first unit found them.
	pristine snapshot
	// watchesInputs is set if the runner may not know yet whether the script changes its inputs. They can be large,
	// so they are checked only twice: after the first batch, which sets inputsChecked, and at the end.
	watchesInputs, inputsChecked bool

	// sum folds what the script has printed and returned in this batch.
	sum checksum
	// results are those of the latest call.
	results []lua.LValue
	// transcript is the readable form of sum. Only set-up and transcribe have one.
	transcript  *strings.Builder
	setUpOutput string
	exited      bool
	// heapBefore is the live heap before the state was made, or 0 if retained memory is not measured.
	heapBefore int64
	// unsetGlobals is not nil in a script that runs only to list the globals that it reads and nothing sets.
	unsetGlobals *[]string
}

func userScript(req harness.Request) workload {
	w := workload{gc: harness.GCAutomatic, prepare: func(h host) job {
		s := &script{
			host: h, Hosting: req.Hosting, file: req.Script, inputs: decodeInputs(req.Hosting), files: map[string]string{},
			watchesInputs: slices.Contains([]string{"trial", "sample", "coverage"}, req.Mode),
		}
		if s.FreshState {
			s.sources = map[string][]byte{}
		}
		if req.ListsFiles {
			s.accessed = map[string]bool{}
		}
		if req.Mode == "sample" || req.Mode == "long" {
			s.heapBefore = harness.LiveBytes()
		}
		return s.prepare()
	}}
	if req.Hosting.Context {
		w.needs = needsContext
	}
	return w
}

func (s *script) prepare() job {
	s.transcript = &strings.Builder{}
	s.open()
	if s.chunkIsUnit {
		s.refuseDefinitionsAlone()
		s.restartIfInputsChanged()
	}
	setUp := s.sum
	s.setUpOutput, s.transcript = s.transcript.String(), nil
	return job{
		complete: s.complete,
		run: func(units int) checksum {
			s.sum = setUp
			harness.InStretches(units, 1, func(from, to int) {
				for range to - from {
					s.unit()
					harness.EndUnit()
				}
			})
			return s.sum
		},
		// Walking returned tables and inputs in every unit would time the worker, not the script.
		readBack: func(sum checksum) checksum {
			sum = sum.text(render(s.results))
			s.restartIfInputsChanged()
			return sum
		},
	}
}

// open makes a new state, runs the preludes and the chunk in it, and finds out what a unit is.
func (s *script) open() {
	s.state = s.fullState()
	s.captureOutput()
	s.interceptLoading()
	if s.accessed != nil {
		s.noteAccesses()
	}
	s.state.SetField(s.state.GetGlobal("os"), "exit", s.state.NewFunction(func(state *lua.LState) int {
		s.exited = true
		state.RaiseError("os.exit")
		return 0
	}))
	if s.unsetGlobals != nil {
		s.watchGlobals()
	}
	if s.Context {
		var ctx context.Context
		ctx, s.cancel = context.WithCancel(context.Background())
		as[contextAPI](s.state).SetContext(ctx)
	}
	s.args = s.inputs.install(s.state)
	for _, prelude := range s.Preludes {
		s.call(abort.Must(s.load(prelude)), nil)
	}

	s.step = abort.Must(s.load(s.file))
	if s.Call == "" {
		s.takeSnapshot()
	}
	s.call(s.step, nil)
	returned, _ := s.firstResult().(*lua.LFunction)
	s.chunkIsUnit = s.Call == "" && returned == nil
	if s.Call != "" {
		returned = s.findFunction()
	}
	if !s.chunkIsUnit {
		s.step = returned
		s.takeSnapshot() // What set-up did to the inputs stays.
	}
}

func (s *script) firstResult() lua.LValue {
	if len(s.results) == 0 {
		return lua.LNil
	}
	return s.results[0]
}

// findFunction resolves Call, which may be a dotted name, in the globals and then in the table that the chunk returned.
func (s *script) findFunction() *lua.LFunction {
	for _, found := range []lua.LValue{s.state.Get(lua.GlobalsIndex), s.firstResult()} {
		for name := range strings.SplitSeq(s.Call, ".") {
			table, ok := found.(*lua.LTable)
			if found = lua.LNil; ok {
				found = table.RawGetString(name)
			}
		}
		if function, ok := found.(*lua.LFunction); ok {
			return function
		}
	}
	abort.Failf("the script defines no function %s; give --call a global function, "+
		"or one in the table that the script returns", s.Call)
	return nil
}

func (s *script) unit() {
	switch {
	case s.FreshState:
		if s.Context {
			s.cancel()
		}
		s.state.Close()
		s.open()
		if s.chunkIsUnit {
			return
		}
	case s.RestoreInputs:
		harness.StopTimer()
		s.pristine.restore()
		harness.StartTimer()
	}
	s.call(s.step, s.args)
}

// complete adds what only a script has to its job.
func (s *script) complete(j *harness.Job) {
	if s.chunkIsUnit {
		j.Warmed = 1
	}
	j.Transcribe = func(units int) (string, uint64) { return s.transcribe(*j, units) }
	j.Complete = func(reply *harness.Reply) {
		reply.Files, reply.ChangesInputs = s.files, s.RestoreInputs || s.pristine.changed()
		reply.Accessed = slices.Sorted(maps.Keys(s.accessed))
		if s.heapBefore > 0 {
			s.pristine = snapshot{}
			reply.RetainedBytes = harness.LiveBytes() - s.heapBefore
		}
	}
}

func (s *script) call(fn *lua.LFunction, args []lua.LValue) {
	s.state.Push(fn)
	for _, arg := range args {
		s.state.Push(arg)
	}
	err := s.state.PCall(len(args), lua.MultRet, nil)
	if s.exited {
		abort.Failf("the script calls os.exit, which would end the program that embeds it; return instead")
	}
	if err != nil {
		abort.Failf("the script fails: %w%s", err, s.adviceOnGlobals())
	}
	s.results = s.results[:0]
	for k := 1; k <= s.state.GetTop(); k++ {
		s.results = append(s.results, s.state.Get(k))
		s.sum = s.sum.value(s.state.Get(k))
	}
	s.state.SetTop(0)
}
