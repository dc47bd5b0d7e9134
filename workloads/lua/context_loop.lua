return function(seed)
  local total = 0
  for k = 1, 256 do
    total = total + k * seed + 1
  end
  return total, "done"
end
