local step

return function(seed)
  local total = 0
  for k = 1, 16 do
    step, current = k, seed
    latest = current
    total = total + latest + step
  end
  return total
end
