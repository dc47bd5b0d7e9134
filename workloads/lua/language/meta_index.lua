local held
local proxy = setmetatable({}, {
  __index = function() return held end,
  __newindex = function(_, _, value) held = value end,
  __call = function(_, n) return n end,
})

return function(seed)
  local total = 0
  for k = 1, 16 do
    proxy.name = k
    total = total + proxy[k]
    proxy[k] = seed
    total = total + proxy(proxy.name)
  end
  return total
end
