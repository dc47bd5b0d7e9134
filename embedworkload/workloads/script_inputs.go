package workloads

import (
	"encoding/json"
	"hash/maphash"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
)

// An input makes a Lua value from the user's JSON or YAML.
type input func(*lua.LState) lua.LValue

// inputs are a script's globals, in the order of their names, and its arguments.
type inputs struct {
	names         []string
	globals, args []input
}

func decodeInputs(h harness.Hosting) (all inputs) {
	decode := func(text json.RawMessage) input {
		var value any
		abort.Check(json.Unmarshal(text, &value))
		return inputOf(value)
	}
	all.names = slices.Sorted(maps.Keys(h.Globals))
	for _, name := range all.names {
		all.globals = append(all.globals, decode(h.Globals[name]))
	}
	for _, text := range h.Args {
		all.args = append(all.args, decode(text))
	}
	return all
}

// inputOf takes what package json has decoded. An object's keys are set in sorted order, and null is nil.
func inputOf(decoded any) input {
	var constant lua.LValue
	switch value := decoded.(type) {
	case nil:
		constant = lua.LNil
	case bool:
		constant = lua.LBool(value)
	case float64:
		constant = lua.LNumber(value)
	case string:
		constant = lua.LString(value)
	case []any:
		items := make([]input, len(value))
		for i, item := range value {
			items[i] = inputOf(item)
		}
		return func(state *lua.LState) lua.LValue {
			table := state.CreateTable(len(items), 0)
			for i, item := range items {
				table.RawSetInt(i+1, item(state))
			}
			return table
		}
	case map[string]any:
		keys, items := slices.Sorted(maps.Keys(value)), make([]input, len(value))
		for i, key := range keys {
			items[i] = inputOf(value[key])
		}
		return func(state *lua.LState) lua.LValue {
			table := state.CreateTable(0, len(items))
			for i, item := range items {
				table.RawSetString(keys[i], item(state))
			}
			return table
		}
	}
	return func(*lua.LState) lua.LValue { return constant }
}

// install sets the globals, and returns the arguments.
func (all inputs) install(state *lua.LState) (args []lua.LValue) {
	for i, name := range all.names {
		state.SetGlobal(name, all.globals[i](state))
	}
	for _, arg := range all.args {
		args = append(args, arg(state))
	}
	return args
}

// A snapshot is the content of a script's inputs at one moment. It is restored into the same tables, so that
// references which the script's set-up has kept see the restored values too.
type snapshot struct {
	state   *lua.LState
	globals map[string]lua.LValue
	// tables has every table that is reachable from the inputs. Their fields are saved only with RestoreInputs.
	tables []savedTable
	// hash covers the content of them all. It is much cheaper to take than a copy, and most scripts only read their inputs.
	hash uint64
}

type savedTable struct {
	*lua.LTable
	metatable lua.LValue
	fields    map[lua.LValue]lua.LValue
}

func (s *script) takeSnapshot() {
	if s.FreshState || !s.RestoreInputs && !s.watchesInputs {
		return
	}
	taken, seen := snapshot{state: s.state, globals: map[string]lua.LValue{}}, map[*lua.LTable]bool{}
	var save func(lua.LValue)
	save = func(value lua.LValue) {
		table, ok := value.(*lua.LTable)
		if !ok || seen[table] {
			return
		}
		saved := savedTable{LTable: table, metatable: s.state.GetMetatable(table)}
		if s.RestoreInputs {
			saved.fields = map[lua.LValue]lua.LValue{}
		}
		seen[table], taken.tables = true, append(taken.tables, saved)
		table.ForEach(func(key, value lua.LValue) {
			if taken.hash += hashOf(table, key, value); s.RestoreInputs {
				saved.fields[key] = value
			}
			save(value)
		})
	}
	for _, name := range s.inputs.names {
		taken.globals[name] = s.state.GetGlobal(name)
		save(taken.globals[name])
	}
	for _, arg := range s.args {
		save(arg)
	}
	s.pristine = taken
}

var hashSeed = maphash.MakeSeed()

func hashOf(table *lua.LTable, key, value lua.LValue) uint64 {
	return maphash.Comparable(hashSeed, [3]lua.LValue{table, key, value})
}

func (s snapshot) changed() bool {
	for name, value := range s.globals {
		if s.state.GetGlobal(name) != value {
			return true
		}
	}
	var hash uint64
	for _, table := range s.tables {
		if s.state.GetMetatable(table.LTable) != table.metatable {
			return true
		}
		table.ForEach(func(key, value lua.LValue) { hash += hashOf(table.LTable, key, value) })
	}
	return hash != s.hash
}

func (s snapshot) restore() {
	for name, value := range s.globals {
		if s.state.GetGlobal(name) != value {
			s.state.SetGlobal(name, value)
		}
	}
	for _, table := range s.tables {
		if s.state.GetMetatable(table.LTable) != table.metatable {
			s.state.SetMetatable(table.LTable, table.metatable)
		}
		var added []lua.LValue
		table.ForEach(func(key, _ lua.LValue) {
			if table.fields[key] == nil {
				added = append(added, key)
			}
		})
		for _, key := range added {
			table.RawSet(key, lua.LNil)
		}
		for key, value := range table.fields {
			if table.RawGet(key) != value {
				table.RawSet(key, value)
			}
		}
	}
}

// restartIfInputsChanged looks at the inputs after the script's first units. If it has changed them, it
// starts again in a new state, and from then on has them put back.
func (s *script) restartIfInputsChanged() {
	if !s.inputsChecked && !s.RestoreInputs && s.pristine.changed() {
		s.RestoreInputs = true
		s.open()
	}
	s.inputsChecked = true
}
