local n = ...
local t = {}
t.t, t[1], t.n = t, t, n
function t.f() return t end
return t --[[repeat 100]] .t [1] .f() :f "s" :f {} --[[end]] .n
