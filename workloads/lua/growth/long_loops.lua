local n = ...
local none = function() end
--[[repeat 80]] while n do break end repeat until n for _ = 1, 0 do end for _ in none do end --[[end]]
return n
