return function(seed)
  local total, k = 0, 0
  while true do
    if k == 16 then break end
    k = k + 1
    local left = 2
    repeat
      total, left = total + seed, left - 1
    until left == 0
  end
  return total
end
