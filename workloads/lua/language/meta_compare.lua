local function yes() return true end

local class = { __eq = yes, __lt = yes, __le = yes, __tostring = function() return "box" end }
local a, b = setmetatable({}, class), setmetatable({}, class)

return function(seed)
  local total = 0
  for _ = 1, 16 do
    if a == b and a < b and a <= b then total = total + #tostring(a) + seed end
  end
  return total
end
