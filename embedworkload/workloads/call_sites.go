package workloads

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

// A callSite is a state, a function in it, and perhaps what that works on.
type callSite struct {
	state      *lua.LState
	fn, target lua.LValue
}

// callSites are alike states, over which a sample's stretches are spread. A tight
// loop lives in a few pages of its state, and now and then a state lies where that
// is 30% slower. A quarter of that stays within the noise guard.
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
