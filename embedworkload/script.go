package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const maxScriptSize = 16 << 20

// A script is a user's Lua file, run from its own folder.
type script struct {
	state *lua.LState
	// files holds the SHA-256 of the script and of each module that it required.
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
		s.findModulesBeside()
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
				for range units {
					s.call(step)
				}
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

// load compiles a file, whichever editor saved it.
func (s *script) load(name string) (*lua.LFunction, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxScriptSize+1))
	switch err = errors.Join(err, file.Close()); {
	case err != nil:
		return nil, err
	case len(text) > maxScriptSize:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB; split it", name, maxScriptSize>>20)
	case bytes.IndexByte(text[:min(len(text), 4)], 0) >= 0:
		return nil, fmt.Errorf("%s is UTF-16 or compiled; save it as Lua source in UTF-8", name)
	}
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	s.files[name] = fmt.Sprintf("%x", sha256.Sum256(text))
	if bytes.HasPrefix(text, []byte("#")) {
		text = append([]byte("-- "), text...)
	}
	fn, err := s.state.Load(bytes.NewReader(text), name)
	if err != nil {
		// The engine gives no line for a file that ends too early.
		lastLine := bytes.Count(bytes.TrimSpace(text), []byte("\n")) + 1
		message := strings.Replace(strings.TrimSpace(err.Error()), " at EOF", fmt.Sprintf(" line:%d at the end", lastLine), 1)
		return nil, fmt.Errorf("the script does not compile: %s", message)
	}
	return fn, nil
}

// findModulesBeside puts a loader ahead of the engine's file loader, so that
// modules are read and digested as the script is.
func (s *script) findModulesBeside() {
	loaders, ok := field(s.state.GetGlobal("package"), "loaders").(*lua.LTable)
	if !ok {
		failf("the engine has no package.loaders")
	}
	loaders.Insert(2, s.state.NewFunction(func(state *lua.LState) int {
		stem := strings.ReplaceAll(state.CheckString(1), ".", "/")
		for _, name := range []string{stem + ".lua", stem + "/init.lua"} {
			module, err := s.load(name)
			if errors.Is(err, os.ErrNotExist) {
				continue
			}
			if err != nil {
				state.RaiseError("%s", err)
			}
			state.Push(module)
			return 1
		}
		state.Push(lua.LString("no file " + stem + ".lua beside the script"))
		return 1
	}))
}
