package workloads

import (
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

func init() {
	builtIn["document_roundtrip"] = workload{gc: harness.GCAutomatic, prepare: documentRoundtrip}
}

// A node is part of a document in the form that encoding/json decodes to, which
// is what hosts convert.
type node = any

func deployment() node {
	var containers []node
	for k := range 4 {
		containers = append(containers, map[string]node{
			"name":  "app" + strconv.Itoa(k),
			"cpu":   0.25 * float64(k+1),
			"ports": []node{float64(8000 + k), float64(9000 + k)},
		})
	}
	return map[string]node{
		"kind": "Deployment",
		"spec": map[string]node{"replicas": 3.0, "paused": false, "containers": containers},
	}
}

func documentRoundtrip(h host) job {
	state, document := h.minimalState(), deployment()
	return repeat(
		func(int) checksum { return foldNode(fromLua(toLua(state, document))) },
		always(func() checksum { return foldNode(document) }))
}

func toLua(state *lua.LState, n node) lua.LValue {
	switch n := n.(type) {
	case map[string]node:
		table := state.CreateTable(0, len(n))
		for key, child := range n {
			table.RawSetString(key, toLua(state, child))
		}
		return table
	case []node:
		table := state.CreateTable(len(n), 0)
		for _, child := range n {
			table.Append(toLua(state, child))
		}
		return table
	case string:
		return lua.LString(n)
	case float64:
		return lua.LNumber(n)
	case bool:
		return lua.LBool(n)
	}
	return lua.LNil
}

func fromLua(v lua.LValue) node {
	switch v := v.(type) {
	case *lua.LTable:
		if length := v.Len(); length > 0 {
			list := make([]node, length)
			for k := range list {
				list[k] = fromLua(v.RawGetInt(k + 1))
			}
			return list
		}
		object := map[string]node{}
		v.ForEach(func(key, child lua.LValue) { object[key.String()] = fromLua(child) })
		return object
	case lua.LString:
		return string(v)
	case lua.LNumber:
		return float64(v)
	case lua.LBool:
		return bool(v)
	}
	return nil
}

func foldNode(n node) (sum checksum) {
	switch n := n.(type) {
	case map[string]node:
		for key, child := range n {
			sum += blank.text(key).add(foldNode(child))
		}
	case []node:
		for _, child := range n {
			sum = sum.add(foldNode(child))
		}
	case string:
		sum = blank.text(n)
	case float64:
		sum = blank.number(n)
	case bool:
		sum = blank.flag(n)
	}
	return sum
}
