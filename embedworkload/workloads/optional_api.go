package workloads

import (
	"context"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/abort"
)

// Older engines lack these parts of the API. The worker finds them at run time,
// so that one source builds against every engine with no further tags.

type contextAPI interface {
	SetContext(context.Context)
	RemoveContext() context.Context
}

type protoAPI interface {
	NewFunctionFromProto(*lua.FunctionProto) *lua.LFunction
}

// as converts an engine value to an optional API, which [methods] must have found to be present.
func as[API any](value lua.LValue) API { return value.(API) }

// A need names a part of the engine that is missing, or returns "" if it is there.
type need func() string

var (
	needsContext = []need{methods[contextAPI, *lua.LState]}
	needsProtos  = []need{methods[protoAPI, *lua.LState]}
)

// needing returns the workload with one more need.
func (w workload) needing(n need) workload {
	w.needs = append(slices.Clip(w.needs), n)
	return w
}

// methods is a need for the type Of to implement API. It names all the methods, not only the missing one: looking a
// method up by name would turn off the linker's removal of unused methods.
func methods[API, Of any]() string {
	api, of := reflect.TypeFor[API](), reflect.TypeFor[Of]()
	if of.Implements(api) {
		return ""
	}
	var names []string
	for i := range api.NumMethod() {
		names = append(names, api.Method(api.NumMethod()-1-i).Name)
	}
	return of.Elem().Name() + "." + strings.Join(names, " or ")
}

// globals returns a need for the standard libraries to define these globals.
func globals(names ...string) need {
	return func() string {
		state := lua.NewState()
		defer state.Close()
		for _, name := range names {
			if state.GetGlobal(name) == lua.LNil {
				return "global " + name
			}
		}
		return ""
	}
}

func gotoStatement() string {
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	if _, err := state.Load(strings.NewReader("goto done ::done::"), "goto"); err != nil {
		return "goto statement"
	}
	return ""
}

type option struct {
	field string
	value reflect.Value
}

// profiles are common settings of lua.Options.
var profiles = map[string][]option{
	"small": {
		{"CallStackSize", reflect.ValueOf(64)},
		{"RegistrySize", reflect.ValueOf(1024)},
	},
	"growable": {
		{"MinimizeStackMemory", reflect.ValueOf(true)},
		{"RegistrySize", reflect.ValueOf(256)},
		{"RegistryMaxSize", reflect.ValueOf(65536)},
		{"RegistryGrowStep", reflect.ValueOf(32)},
	},
}

// missingAPI names the first of the needs, or of the profile's options, that the engine lacks.
func missingAPI(needs []need, profile string) string {
	for _, n := range needs {
		if missing := n(); missing != "" {
			return missing
		}
	}
	return missingOption(profiles[profile])
}

func missingOption(settings []option) string {
	for _, o := range settings {
		if field, ok := reflect.TypeFor[lua.Options]().FieldByName(o.field); !ok || field.Type != o.value.Type() {
			return "Options." + o.field
		}
	}
	return ""
}

func optionsOf(profile string) (options lua.Options) {
	settings, ok := profiles[profile]
	if !ok && profile != "" {
		abort.Failf("unknown profile %q", profile)
	}
	setOptions(&options, settings)
	return options
}

func setOptions(options *lua.Options, settings []option) {
	for _, o := range settings {
		reflect.ValueOf(options).Elem().FieldByName(o.field).Set(o.value)
	}
}
