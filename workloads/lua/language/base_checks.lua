local assert, type, rawequal = assert, type, rawequal

return function(seed)
  local total = 0
  for _ = 1, 16 do
    if assert(rawequal(type(seed), "number")) then total = total + seed end
  end
  return total
end
