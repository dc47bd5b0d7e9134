local sin, cos, tan, atan = math.sin, math.cos, math.tan, math.atan

return function(seed)
  local x = seed / 8
  local total = 0
  for _ = 1, 16 do
    total = total + sin(x) + cos(x) + atan(tan(x))
  end
  return total
end
