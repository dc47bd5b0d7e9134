package workloads

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
)

// This file diagnoses scripts that fail, or do no work, without the host program that they were written for.

// watchGlobals records the undefined globals that the script reads. It slows those reads, so it is never timed.
func (s *script) watchGlobals() {
	watcher := s.state.NewTable()
	watcher.RawSetString("__index", s.state.NewFunction(func(state *lua.LState) int {
		if name := state.Get(2).String(); !slices.Contains(*s.unsetGlobals, name) {
			*s.unsetGlobals = append(*s.unsetGlobals, name)
		}
		return 0
	}))
	s.state.SetMetatable(s.state.Get(lua.GlobalsIndex), watcher)
}

// adviceOnGlobals runs a failing script once more, to see whether it lacks a global.
func (s *script) adviceOnGlobals() (advice string) {
	if s.unsetGlobals != nil {
		return ""
	}
	var unset []string
	defer func() {
		_ = recover() // It is expected to fail again.
		if len(unset) > 0 {
			advice = fmt.Sprintf("\nit reads the global %s, which nothing sets; give data with --global NAME=FILE, "+
				"and the host's functions with --prelude FILE", strings.Join(unset[max(0, len(unset)-3):], " and "))
		}
	}()
	again := script{
		host: s.host, Hosting: s.Hosting, file: s.file, inputs: s.inputs, files: map[string]string{}, unsetGlobals: &unset,
	}
	again.open()
	again.unit()
	return ""
}

// refuseDefinitionsAlone fails if the script only defines functions, as timing it would not run any of them.
func (s *script) refuseDefinitionsAlone() {
	isModule := len(s.results) == 0
	if table, ok := s.firstResult().(*lua.LTable); ok {
		table.ForEach(func(_, value lua.LValue) { isModule = isModule || value.Type() == lua.LTFunction })
	}
	if isModule && onlyDefinesFunctions(abort.Must(s.source(s.file))) {
		abort.Failf("the script only defines functions, so running it would measure none of them; " +
			"name the one to measure with --call NAME, and its arguments with --arg FILE")
	}
}

// luaToken matches a long bracket's start, a comment, a quoted string, a word or one other character.
// It is compiled on first use, which keeps it out of the start-up and the heap of other workloads.
var luaToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:--)?\[=*\[|--[^\n]*|"(?s:\\.|[^"\\])*"|'(?s:\\.|[^'\\])*'|\w+|\S`)
})

// nextToken skips comments, and gives every string as a quotation mark. It returns "" at the end.
func nextToken(text []byte) (token string, rest []byte) {
	for at := luaToken().FindIndex(text); at != nil; at = luaToken().FindIndex(text) {
		token, text = string(text[at[0]:at[1]]), text[at[1]:]
		opening := strings.TrimPrefix(token, "--")
		long := len(opening) > 1 && strings.Trim(opening[1:], "=") == "[" && opening[0] == '['
		if long {
			_, text, _ = bytes.Cut(text, []byte(strings.ReplaceAll(opening, "[", "]")))
		}
		switch {
		case strings.HasPrefix(token, "--"):
		case long || token[0] == '"' || token[0] == '\'':
			return `"`, text
		default:
			return token, text
		}
	}
	return "", nil
}

// callable reports whether an opening bracket or a string after a token makes a call that does some work.
func callable(token string) bool {
	harmless := []string{"", "require", "module", "setmetatable", "return", "and", "or", "not", "end", "do"}
	return !slices.Contains(harmless, token) && (unicode.IsLetter(rune(token[0])) || strings.ContainsAny(token[:1], "_)]"))
}

// onlyDefinesFunctions reports whether valid Lua defines a function, and outside its functions
// has no branch, no loop, and no call but those that set a module up.
func onlyDefinesFunctions(text []byte) (defines bool) {
	depth, previous := 0, ""
	for token, rest := nextToken(text); token != ""; token, rest = nextToken(rest) {
		switch {
		case token == "function":
			depth, defines = depth+1, true
		case depth > 0 && (token == "if" || token == "do"):
			depth++
		case depth > 0 && token == "end":
			depth--
		case depth > 0:
		case slices.Contains([]string{"if", "for", "while", "repeat", "goto"}, token):
			return false
		case strings.ContainsAny(token, `({"`) && callable(previous):
			return false
		}
		previous = token
	}
	return defines
}
