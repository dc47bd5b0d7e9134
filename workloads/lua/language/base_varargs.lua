local select, unpack = select, unpack
local list = { 1, 2, 3, 4 }

local function last(...) return select(-1, ...) end
local function count(first, ...) return first + select("#", ...) end

return function(seed)
  local total = 0
  for _ = 1, 16 do
    total = total + last(unpack(list)) + count(seed, unpack(list, 2, 3))
  end
  return total
end
