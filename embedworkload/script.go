package main

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// A script is a user's Lua file, run from its own folder.
type script struct {
	state *lua.LState
	// files holds the SHA-256 of the script and of each Lua file that it loaded.
	files map[string]string
	// sum folds what the script has printed and returned in this batch.
	sum checksum
	// results are those of the latest unit.
	results []lua.LValue
	// transcript is the readable form of sum. Only transcribe turns it on.
	transcript  *strings.Builder
	setUpOutput string
	exited      bool
}

func userScript(file string) workload {
	return workload{gc: gcAutomatic, prepare: func(h host) job {
		s := &script{state: h.fullState(), files: map[string]string{}, transcript: &strings.Builder{}}
		s.captureOutput()
		s.interceptLoading()
		s.state.SetField(s.state.GetGlobal("os"), "exit", s.state.NewFunction(func(state *lua.LState) int {
			s.exited = true
			state.RaiseError("os.exit")
			return 0
		}))

		step, warmed := must(s.load(file)), 1
		s.call(step)
		if len(s.results) > 0 {
			if returned, ok := s.results[0].(*lua.LFunction); ok {
				step, warmed = returned, 0
			}
		}
		setUp := s.sum
		s.setUpOutput, s.transcript = s.transcript.String(), nil
		return job{
			script: s, warmed: warmed,
			run: func(units int) checksum {
				s.sum = setUp
				inStretches(units, 1, func(from, to int) {
					for range to - from {
						s.call(step)
					}
				})
				return s.sum
			},
			// Walking returned tables in every unit would time the worker, not the script.
			readBack: func(sum checksum) checksum { return sum.text(render(s.results)) },
		}
	}}
}

func (s *script) call(fn *lua.LFunction) {
	s.state.Push(fn)
	err := s.state.PCall(0, lua.MultRet, nil)
	if s.exited {
		failf("the script calls os.exit, which would end the program that embeds it; return instead")
	}
	if err != nil {
		failf("the script fails: %w", err)
	}
	s.results = s.results[:0]
	for k := 1; k <= s.state.GetTop(); k++ {
		s.results = append(s.results, s.state.Get(k))
		s.sum = s.sum.value(s.state.Get(k))
	}
	s.state.SetTop(0)
}
