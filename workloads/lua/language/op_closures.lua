return function(seed)
  local add
  local total = 0
  for k = 1, 16 do
    do
      local term = k
      add = function() return term + seed end
    end
    total = total + add()
  end
  return total
end
