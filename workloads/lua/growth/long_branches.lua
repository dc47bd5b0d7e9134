local n = ...
if n < 0 then n = 0
--[[repeat 300]] elseif n == 99 then n = 0 --[[end]]
else n = n + 1 end
--[[repeat 150]] if not n or n > 99 and true then n = nil end --[[end]]
return n
