local n = ...
local chosen = --[[repeat 150]] n and false or --[[end]] n
local same = --[[repeat 150]] n ~= --[[end]] n
local text = --[[repeat 100]] "a" .. --[[end]] "a"
return same and chosen + #text
