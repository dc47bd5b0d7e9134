package workloads

import (
	"context"
	"reflect"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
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

// as views a state through an optional API that missingAPI has found present.
func as[API any](state *lua.LState) API { return any(state).(API) }

var (
	needsContext = reflect.TypeFor[contextAPI]()
	needsProtos  = reflect.TypeFor[protoAPI]()
)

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

// missingAPI names a method of needs, or an option of the profile, that the engine lacks.
func missingAPI(needs reflect.Type, profile string) string {
	if needs != nil && !reflect.TypeFor[*lua.LState]().Implements(needs) {
		return "LState." + needs.Method(needs.NumMethod()-1).Name
	}
	for _, o := range profiles[profile] {
		if field, ok := reflect.TypeFor[lua.Options]().FieldByName(o.field); !ok || field.Type != o.value.Type() {
			return "Options." + o.field
		}
	}
	return ""
}

func optionsOf(profile string) lua.Options {
	settings, ok := profiles[profile]
	if !ok && profile != "" {
		harness.Failf("unknown profile %q", profile)
	}
	var options lua.Options
	for _, o := range settings {
		reflect.ValueOf(&options).Elem().FieldByName(o.field).Set(o.value)
	}
	return options
}
