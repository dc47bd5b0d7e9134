package workloads

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

// A callSite is a state, a function in it, and an optional first argument for that function.
type callSite struct {
	state      *lua.LState
	fn, target lua.LValue
}

// callSites are identical states, which a sample's stretches use in rotation. A tight loop touches only a few pages
// of its state, and now and then their addresses make it 30% slower. With four states, that costs a quarter as
// much, which the noise guard tolerates.
type callSites [4]callSite

// newCallSites loads the program into each state. target may be nil.
func newCallSites(h host, target func(*lua.LState) lua.LValue) *callSites {
	var sites callSites
	for i := range sites {
		state := h.fullState()
		sites[i] = callSite{state: state, fn: h.export(state)}
		if target != nil {
			sites[i].target = target(state)
		}
		if !harness.Spreading() {
			break // Idle states would only add to the collector's work.
		}
	}
	return &sites
}

func (s *callSites) current() *callSite { return &s[uint(harness.Stretch())%uint(len(s))] }
