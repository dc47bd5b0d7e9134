package workloads

import (
	"encoding/json"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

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
		harness.Check(json.Unmarshal(text, &value))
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

// A snapshot is the content of a script's inputs at one moment. They are put back in
// place, so that a reference which the script's set-up has kept sees that too.
type snapshot struct {
	state   *lua.LState
	globals map[string]lua.LValue
	tables  map[*lua.LTable]savedTable
}

type savedTable struct {
	metatable lua.LValue
	fields    map[lua.LValue]lua.LValue
}

func (s *script) takeSnapshot() {
	if s.FreshState {
		return
	}
	s.pristine = snapshot{s.state, map[string]lua.LValue{}, map[*lua.LTable]savedTable{}}
	for _, name := range s.inputs.names {
		s.pristine.globals[name] = s.state.GetGlobal(name)
		s.pristine.save(s.pristine.globals[name])
	}
	for _, arg := range s.args {
		s.pristine.save(arg)
	}
}

func (s snapshot) save(value lua.LValue) {
	table, ok := value.(*lua.LTable)
	if !ok || s.tables[table].fields != nil {
		return
	}
	saved := savedTable{s.state.GetMetatable(table), map[lua.LValue]lua.LValue{}}
	s.tables[table] = saved
	table.ForEach(func(key, value lua.LValue) {
		saved.fields[key] = value
		s.save(value)
	})
}

// differences calls mend for each way in which the inputs have changed. Calling its argument undoes that change.
func (s snapshot) differences(mend func(undo func())) {
	for name, value := range s.globals {
		if s.state.GetGlobal(name) != value {
			mend(func() { s.state.SetGlobal(name, value) })
		}
	}
	for table, saved := range s.tables {
		if s.state.GetMetatable(table) != saved.metatable {
			mend(func() { s.state.SetMetatable(table, saved.metatable) })
		}
		var added []lua.LValue
		table.ForEach(func(key, _ lua.LValue) {
			if saved.fields[key] == nil {
				added = append(added, key)
			}
		})
		for _, key := range added {
			mend(func() { table.RawSet(key, lua.LNil) })
		}
		for key, value := range saved.fields {
			if table.RawGet(key) != value {
				mend(func() { table.RawSet(key, value) })
			}
		}
	}
}

func (s snapshot) restore() { s.differences(func(undo func()) { undo() }) }

// noteChangedInputs turns restoring on once the script is seen to need it. Most only read their inputs.
func (s *script) noteChangedInputs() {
	s.inputsChecked = true
	s.pristine.differences(func(func()) { s.RestoreInputs = true })
}
