local find = string.find

return function(seed)
  local line = "user id=7"
  local total = 0
  for _ = 1, 16 do
    total = total + find(line, "id", 1, true) + find(line, "=", 2, true) + seed
  end
  return total + find(line, "%d")
end
