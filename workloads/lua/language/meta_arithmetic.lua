local function second(_, n) return n end
local function one() return 1 end

local object = setmetatable({}, {
  __add = second, __sub = second, __mul = second, __div = second, __mod = second, __pow = second,
  __concat = second, __unm = one, __len = one,
})

return function(seed)
  local total = 0
  for k = 1, 16 do
    local n = object + (object - (object * (object / (object % (object ^ seed)))))
    total = total + n + (object .. k) + -object + #object
  end
  return total
end
