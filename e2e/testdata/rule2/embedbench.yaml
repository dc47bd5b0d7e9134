reference: v1.1.2
suite: [core]
filter: ^(lua_to_go|rule)$
metrics: [bytes, allocs]
causes: no
context: true
ceiling: {"state_full:bytes": 1.5}
scripts:
  - file: rule.lua
    call: price
accept:
  - {workload: lua_to_go, metric: bytes, ratio: 3.1, reason: Callbacks copy their arguments.}
  - {workload: lua_to_go, metric: allocs, ratio: 2, reason: The same copy.}
