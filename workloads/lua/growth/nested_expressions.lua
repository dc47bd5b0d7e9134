local n = ...
local function id(v) return v end
local t = { [0] = 0 }
local a = --[[repeat 60]] (1 + --[[end]] n --[[repeat 60]] ) --[[end]]
local b = --[[repeat 60]] - --[[end]] n + --[[repeat 60]] 1 ^ --[[end]] n
local c = --[[repeat 60]] not --[[end]] n and --[[repeat 60]] (n and --[[end]] n --[[repeat 60]] ) --[[end]]
local d = --[[repeat 60]] id( --[[end]] n --[[repeat 60]] ) --[[end]] + --[[repeat 60]] t[ --[[end]] 0 --[[repeat 60]] ] --[[end]]
local e = --[[repeat 60]] { --[[end]] --[[repeat 60]] } --[[end]]
return a + b + c + d + #e
