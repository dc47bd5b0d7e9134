package workloads

import "testing"

func TestOnlyDefinesFunctions(t *testing.T) {
	for text, want := range map[string]bool{
		"function f(a) return g(a) end": true,
		"local M = {} function M.f() if a then for i = 1, 2 do g() end end end return M": true,
		"local json = require 'json' local f = function() end -- f()":                    true,
		"--[==[ f() ]] ]==] local s = [[f()]] .. 'f(\\'' function f() end":               true,
		"M = setmetatable({}, {__index = function() end})":                               true,
		"function f() end f()":                                false,
		"function f() end f'x'":                               false,
		"function f() end t[1]{}":                             false,
		"(function() end)()":                                  false,
		"function f() end for i = 1, 9 do x = i end":          false,
		"function f() repeat until true end x = ('a'):rep(2)": false,
		"local t = {1, 2}":                                    false,
		"":                                                    false,
	} {
		if got := onlyDefinesFunctions([]byte(text)); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
