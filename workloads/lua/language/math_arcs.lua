local asin, acos, atan2 = math.asin, math.acos, math.atan2

return function(seed)
  local x = seed / 10
  local total = 0
  for _ = 1, 16 do
    total = total + asin(x) + acos(x) + atan2(x, 1)
  end
  return total
end
