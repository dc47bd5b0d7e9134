local deg, rad, mod = math.deg, math.rad, math.mod

return function(seed)
  local total = 0
  for _ = 1, 16 do
    total = total + deg(rad(mod(seed, 16)))
  end
  return total
end
