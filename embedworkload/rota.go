package main

import lua "github.com/yuin/gopher-lua"

// A callSite is a state, a function in it, and perhaps what that works on.
type callSite struct {
	state      *lua.LState
	fn, target lua.LValue
}

// A rota is alike states on which a sample's stretches take turns. A tight loop
// lives in a few pages of its state, and now and then a state lies where
// that is 30% slower. A quarter of that stays within the noise guard.
type rota [4]callSite

// newRota loads the program into each state. target may be nil.
func newRota(h host, target func(*lua.LState) lua.LValue) *rota {
	var sites rota
	for i := range sites {
		state := h.fullState()
		sites[i] = callSite{state: state, fn: h.export(state)}
		if target != nil {
			sites[i].target = target(state)
		}
		if !stretching {
			break // Idle states would only add to the collector's work.
		}
	}
	return &sites
}

func (r *rota) current() *callSite { return &r[uint(stretch)%uint(len(r))] }
