local n = ...
local quoted = "--[[repeat 500]] a\n\t\r\\\"\065 --[[end]]"
local long = [==[--[[repeat 2000]] b]] --[[end]]]==]
--[=[--[[repeat 1000]] comment --[[end]]]=]
--[[repeat 300]] -- a line
 --[[end]]
local number
--[[repeat 150]] number = 0x1F number = 1234567890.0123456789e-3 number = 1000000000000 --[[end]]
return n + #quoted + #long + number / 1e12
