local n = ...
local chosen = --[[repeat 50]] n and false or nil or n < 0 and 1 or --[[end]] n
local same = --[[repeat 150]] n ~= --[[end]] n
local text = --[[repeat 100]] "a" .. --[[end]] "a"
return same and chosen + #text
