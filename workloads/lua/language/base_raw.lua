local rawget, rawset, next = rawget, rawset, next
local box = {}

return function(seed)
  local total = 0
  for _ = 1, 16 do
    rawset(box, "held", seed)
    total = total + rawget(box, (next(box)))
  end
  return total
end
