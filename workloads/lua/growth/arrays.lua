local insert, remove = table.insert, table.remove

return function(seed)
  local list, total = {}, seed
  for k = 1, 1000 do
    insert(list, 2 * k - 1)
    list[#list + 1] = 2 * k
  end
  for _, n in ipairs(list) do total = total + n end
  for _ = 1, 1500 do remove(list) end
  table.sort(list, function(a, b) return a > b end)
  return total + list[1]
end
