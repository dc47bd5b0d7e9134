local n = ...
local list = { --[[repeat 800]] true, --[[end]] n }
local record = { --[[repeat 200]] kINDEX = INDEX.5, --[[end]] [true] = false }
return #list + record.k200 + n
