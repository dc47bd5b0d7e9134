local n = ...
local function f() end
--[[repeat 300]] f() f {} --[[end]]
return n
