local getmetatable, setmetatable, newproxy = getmetatable, setmetatable, newproxy
local object, class, model = {}, {}, newproxy(true)

return function(seed)
  local total = 0
  for _ = 1, 16 do
    if getmetatable(setmetatable(object, class)) == class and newproxy(model) then total = total + seed end
  end
  return total
end
