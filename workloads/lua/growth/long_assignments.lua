local n = ...
local t = {}
--[[repeat 150]] t.a, t[1] = n, INDEX; g = t.a; do local a, b = g + 1; n = a end --[[end]]
return n
