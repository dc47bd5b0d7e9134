local n = ...
local sum = --[[repeat 200]] n + n - --[[end]] 0
local folded = --[[repeat 100]] 1 * 1 + --[[end]] 0
return sum + folded
