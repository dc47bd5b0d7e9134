local ipairs, pairs = ipairs, pairs
local list = { 2 }

return function(seed)
  local total = 0
  for _ = 1, 16 do
    for _, n in ipairs(list) do total = total + n end
    for _, n in pairs(list) do total = total + n * seed end
  end
  return total
end
