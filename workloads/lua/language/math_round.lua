local abs, ceil, floor = math.abs, math.ceil, math.floor

return function(seed)
  local x = seed + 0.5
  local total = 0
  for _ = 1, 16 do
    total = total + abs(ceil(x)) + floor(x)
  end
  return total
end
