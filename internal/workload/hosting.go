package workload

import "encoding/json"

// Hosting is what a script gets from the program that would embed it.
// The zero value runs the script alone in one state.
type Hosting struct {
	// Globals are in the order of their names.
	Globals []Input `json:"globals,omitempty"`
	// Preludes are Lua files that run first. Their paths are relative to the script's folder.
	Preludes []string `json:"preludes,omitempty"`
	// Call, if set, names the function that a unit calls with Args.
	Call string  `json:"call,omitempty"`
	Args []Input `json:"args,omitempty"`
	// Context has units run under a cancellable context, and FreshState each in a new state.
	Context    bool `json:"context,omitempty"`
	FreshState bool `json:"fresh_state,omitempty"`
	// RestoreInputs is set once the script is seen to change its globals or arguments.
	RestoreInputs bool `json:"restore_inputs,omitempty"`
}

// An Input is the value of a JSON or YAML file.
type Input struct {
	// Name is that of a global, and empty for an argument.
	Name string `json:"name,omitempty"`
	// SHA256 is that of Value, which is the same however the file was laid out.
	SHA256 string `json:"sha256"`
	// Value is the user's data, which evidence does not keep.
	Value json.RawMessage `json:"-"`
}
