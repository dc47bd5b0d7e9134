// Package workloads holds the Lua programs of the built-in workloads. The runner
// hands one to the worker with each request, so both sides get the same text.
package workloads

import "embed"

// Lua has the programs as lua/NAME.lua, where NAME may start with a folder.
//
//go:embed lua
var Lua embed.FS
