local n = ...
local --[[repeat 50]] vINDEX, --[[end]] last = --[[repeat 50]] INDEX, --[[end]] n
local function sum() return --[[repeat 50]] vINDEX + --[[end]] last end
local function pass(--[[repeat 90]] pINDEX, --[[end]] ...) return --[[repeat 90]] pINDEX, --[[end]] ... end
--[[repeat 6]] pass(--[[repeat 90]] n, --[[end]] n) --[[end]]
return sum()
