package workloads

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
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
	// warmed is 1 if the chunk itself is the unit, which has then run once already.
	warmed int
}

func userScript(file string) workload {
	return workload{gc: harness.GCAutomatic, prepare: func(h host) job {
		s := &script{state: h.fullState(), files: map[string]string{}, transcript: &strings.Builder{}}
		s.captureOutput()
		s.interceptLoading()
		s.state.SetField(s.state.GetGlobal("os"), "exit", s.state.NewFunction(func(state *lua.LState) int {
			s.exited = true
			state.RaiseError("os.exit")
			return 0
		}))

		step := harness.Must(s.load(file))
		s.warmed = 1
		s.call(step)
		if len(s.results) > 0 {
			if returned, ok := s.results[0].(*lua.LFunction); ok {
				step, s.warmed = returned, 0
			}
		}
		setUp := s.sum
		s.setUpOutput, s.transcript = s.transcript.String(), nil
		return job{
			script: s,
			run: func(units int) checksum {
				s.sum = setUp
				harness.InStretches(units, 1, func(from, to int) {
					for range to - from {
						s.call(step)
						harness.EndUnit()
					}
				})
				return s.sum
			},
			// Walking returned tables in every unit would time the worker, not the script.
			readBack: func(sum checksum) checksum { return sum.text(render(s.results)) },
		}
	}}
}

// complete adds what only a script has to its job.
func (s *script) complete(j *harness.Job) {
	j.Warmed, j.Files = s.warmed, s.files
	j.Transcribe = func(units int) (string, uint64) { return s.transcribe(*j, units) }
}

func (s *script) call(fn *lua.LFunction) {
	s.state.Push(fn)
	err := s.state.PCall(0, lua.MultRet, nil)
	if s.exited {
		harness.Failf("the script calls os.exit, which would end the program that embeds it; return instead")
	}
	if err != nil {
		harness.Failf("the script fails: %w", err)
	}
	s.results = s.results[:0]
	for k := 1; k <= s.state.GetTop(); k++ {
		s.results = append(s.results, s.state.Get(k))
		s.sum = s.sum.value(s.state.Get(k))
	}
	s.state.SetTop(0)
}
