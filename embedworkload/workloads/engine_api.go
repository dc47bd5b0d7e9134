package workloads

import (
	"io"

	lua "github.com/yuin/gopher-lua"
)

// What the worker needs of an engine. When one of these lines does not compile,
// the builder shows its comment to the user in place of the compiler's output.
var (
	_ lua.LNumber    = 0.5                                // LNumber must be a floating-point type
	_ lua.LString    = ""                                 // LString must be a string type
	_ lua.LBool      = true                               // LBool must be a boolean type
	_ lua.LGFunction = func(*lua.LState) int { return 0 } // LGFunction must be func(*LState) int

	_ lua.LValue = (*lua.LTable)(nil)                           // LValue must be an interface that *LTable implements
	_            = func(v lua.LValue) { _ = v.(lua.LString) }   // LValue must be an interface that LString implements
	_            = func(v lua.LValue) { _ = v.(lua.LNumber) }   // LValue must be an interface that LNumber implements
	_            = lua.Options{SkipOpenLibs: true}              // Options must have the field SkipOpenLibs
	_            = lua.P{Fn: lua.LNil, NRet: 1, Protect: false} // P must have the fields Fn, NRet and Protect

	_ func(...lua.Options) *lua.LState                             = lua.NewState               // NewState must take Options and return *LState
	_ func(*lua.LState, io.Reader, string) (*lua.LFunction, error) = (*lua.LState).Load         // LState.Load must take a reader and a name
	_ func(*lua.LState, lua.P, ...lua.LValue) error                = (*lua.LState).CallByParam  // LState.CallByParam must take a P and LValues
	_ func(*lua.LState, int, int) *lua.LTable                      = (*lua.LState).CreateTable  // LState.CreateTable must take two capacities
	_ func(*lua.LTable, int, lua.LValue)                           = (*lua.LTable).RawSetInt    // LTable.RawSetInt must take an int and an LValue
	_ func(*lua.LTable, string) lua.LValue                         = (*lua.LTable).RawGetString // LTable.RawGetString must take a string and return an LValue
)
