local getfenv, setfenv = getfenv, setfenv
local sandbox = { limit = 3 }

local function rule() end

return function(seed)
  local total = 0
  for _ = 1, 16 do
    total = total + getfenv(setfenv(rule, sandbox)).limit + seed
  end
  return total
end
