return function(seed)
  local total = 0
  for k = 1, 16 do
    local pair = { k, seed }
    total = total + pair[1] + pair[2]
  end
  return total
end
