local max, min = math.max, math.min

return function(seed)
  local total = 0
  for k = 1, 16 do
    total = total + max(k, seed, 0) + min(k, seed, 99)
  end
  return total
end
