local getlocal, setlocal, getupvalue, setupvalue = debug.getlocal, debug.setlocal, debug.getupvalue, debug.setupvalue
local kept = 0

local function keep() return kept end

return function(seed)
  local total = 0
  for _ = 1, 16 do
    local _, first = getlocal(1, 1)
    setlocal(1, 1, first)
    setupvalue(keep, 1, seed)
    local _, held = getupvalue(keep, 1)
    total = total + held
  end
  return total
end
