local frexp, ldexp, modf, fmod = math.frexp, math.ldexp, math.modf, math.fmod

return function(seed)
  local x = seed + 32.5
  local total = 0
  for _ = 1, 16 do
    total = total + fmod(modf(ldexp(frexp(x))), 16)
  end
  return total
end
