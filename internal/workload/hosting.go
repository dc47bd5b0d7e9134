package workload

import "encoding/json"

// Hosting is the environment that a script's embedding program would give it.
// The zero value runs the script alone in one state.
type Hosting struct {
	// Globals are sorted by name.
	Globals []Input `json:"globals,omitempty"`
	// Preludes are Lua files that run first. Their paths are relative to the script's folder.
	Preludes []string `json:"preludes,omitempty"`
	// Call, if set, names the function that a unit calls with Args.
	Call string  `json:"call,omitempty"`
	Args []Input `json:"args,omitempty"`
	// Context runs the units under a cancellable context. FreshState runs each unit in a new Lua state.
	Context    bool `json:"context,omitempty"`
	FreshState bool `json:"fresh_state,omitempty"`
	// RestoreInputs is set once the script is seen to change its globals or arguments.
	RestoreInputs bool `json:"restore_inputs,omitempty"`
}

// An Input is a value that a script gets, read from a JSON or YAML file.
type Input struct {
	// Name is the global's name. It is empty for an argument.
	Name string `json:"name,omitempty"`
	// SHA256 is the digest of Value, so it does not depend on the file's formatting.
	SHA256 string `json:"sha256"`
	// Value is the user's data, which evidence does not keep.
	Value json.RawMessage `json:"-"`
}
