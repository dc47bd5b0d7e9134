return function(seed)
  local total = 0
  for k = 1, 16 do
    local function add() return k + seed end
    total = total + add()
  end
  return total
end
