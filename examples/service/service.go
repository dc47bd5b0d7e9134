// Package service is a small program that embeds GopherLua: it prices orders by a rule in Lua.
package service

import (
	"context"
	_ "embed"

	lua "github.com/yuin/gopher-lua"
)

//go:embed pricing.lua
var rule string

// A Line is so many of one article.
type Line struct {
	Article string
	Count   int
}

// A Pricer holds one Lua state, so it serves one order at a time.
type Pricer struct{ state *lua.LState }

// New loads the rule. prices has each article's price in cents.
func New(prices map[string]int) (*Pricer, error) {
	state := lua.NewState()
	state.SetGlobal("price", state.NewFunction(func(state *lua.LState) int {
		state.Push(lua.LNumber(prices[state.CheckString(1)]))
		return 1
	}))
	return &Pricer{state}, state.DoString(rule)
}

// Close frees the Lua state.
func (p *Pricer) Close() { p.state.Close() }

// Total is the price of an order in cents. The rule stops when ctx ends.
func (p *Pricer) Total(ctx context.Context, order []Line) (int, error) {
	p.state.SetContext(ctx)
	defer p.state.RemoveContext()
	lines := p.state.CreateTable(len(order), 0)
	for _, line := range order {
		fields := p.state.CreateTable(0, 2)
		fields.RawSetString("article", lua.LString(line.Article))
		fields.RawSetString("count", lua.LNumber(line.Count))
		lines.Append(fields)
	}
	if err := p.state.CallByParam(lua.P{Fn: p.state.GetGlobal("total"), NRet: 1, Protect: true}, lines); err != nil {
		return 0, err
	}
	defer p.state.Pop(1)
	return p.state.ToInt(-1), nil
}
