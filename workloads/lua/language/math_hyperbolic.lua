local sinh, cosh, tanh, exp = math.sinh, math.cosh, math.tanh, math.exp

return function(seed)
  local x = seed / 4
  local total = 0
  for _ = 1, 16 do
    total = total + sinh(x) + cosh(x) + exp(tanh(x))
  end
  return total
end
