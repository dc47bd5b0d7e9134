local log, log10, pow, sqrt = math.log, math.log10, math.pow, math.sqrt

return function(seed)
  local x = seed + 2
  local total = 0
  for _ = 1, 16 do
    total = total + log(sqrt(x)) + log10(pow(x, 3))
  end
  return total
end
