package workloads

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
)

const maxScriptSize = 16 << 20

// source reads a Lua file and records its hash. It accepts a byte order mark, CRLF line ends and a #! line.
func (s *script) source(name string) ([]byte, error) {
	if text, ok := s.sources[name]; ok {
		return text, nil
	}
	s.noteAccess("open", name)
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
	s.files[path.Clean(name)] = fmt.Sprintf("%x", sha256.Sum256(text))
	if bytes.HasPrefix(text, []byte("#")) {
		text = append([]byte("-- "), text...)
	}
	if s.sources != nil {
		s.sources[name] = text
	}
	return text, nil
}

func (s *script) load(name string) (*lua.LFunction, error) {
	text, err := s.source(name)
	if err != nil {
		return nil, err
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

// interceptLoading makes require, loadfile and dofile read through source, so that their files are hashed too.
func (s *script) interceptLoading() {
	s.state.SetGlobal("loadfile", s.state.NewFunction(func(state *lua.LState) int {
		chunk, err := s.load(state.CheckString(1))
		if err != nil {
			state.Push(lua.LNil)
			state.Push(lua.LString(err.Error()))
			return 2
		}
		state.Push(chunk)
		return 1
	}))
	s.state.SetGlobal("dofile", s.state.NewFunction(func(state *lua.LState) int {
		chunk, err := s.load(state.CheckString(1))
		if err != nil {
			state.RaiseError("%s", err)
		}
		state.SetTop(0)
		state.Push(chunk)
		state.Call(0, lua.MultRet)
		return state.GetTop()
	}))

	packages := s.state.GetGlobal("package")
	loaders, ok := field(packages, "loaders").(*lua.LTable)
	if !ok {
		abort.Failf("the engine has no package.loaders")
	}
	loaders.Insert(2, s.state.NewFunction(func(state *lua.LState) int {
		stem := strings.ReplaceAll(state.CheckString(1), ".", "/")
		for template := range strings.SplitSeq(field(packages, "path").String()+";?.lua;?/init.lua", ";") {
			module, err := s.load(strings.ReplaceAll(template, "?", stem))
			if errors.Is(err, os.ErrNotExist) {
				continue
			}
			if err != nil {
				state.RaiseError("%s", err)
			}
			state.Push(module)
			return 1
		}
		state.Push(lua.LString("no file " + stem +
			".lua beside the script, and no --prelude has put the module in package.preload"))
		return 1
	}))
}

// mostAccesses keeps the list within a reply's size limit. Beyond it, a "run" line marks the list as incomplete.
const mostAccesses = 2000

func (s *script) noteAccess(verb, name string) {
	if len(s.accessed) >= mostAccesses {
		verb, name = "run", "more than are listed"
	}
	if s.accessed != nil {
		s.accessed[verb+" "+name] = true
	}
}

// noteAccesses wraps the library functions that open a file or run a command.
func (s *script) noteAccesses() {
	for _, access := range []struct{ library, function, verb string }{
		{"io", "open", "open"}, {"io", "lines", "open"}, {"io", "input", "open"}, {"io", "popen", "run"}, {"os", "execute", "run"},
	} {
		function, ok := field(s.state.GetGlobal(access.library), access.function).(*lua.LFunction)
		if !ok {
			continue
		}
		original := function.GFunction
		function.GFunction = func(state *lua.LState) int {
			if name, named := state.Get(1).(lua.LString); named {
				s.noteAccess(access.verb, string(name))
			}
			return original(state)
		}
	}
}
