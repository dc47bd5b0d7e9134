local insert, remove = table.insert, table.remove
local list = { 0, 0, 0, 0 }

return function(seed)
  local total = 0
  for k = 1, 16 do
    insert(list, k)
    insert(list, 1, seed)
    total = total + remove(list) + remove(list, 1)
  end
  return total
end
