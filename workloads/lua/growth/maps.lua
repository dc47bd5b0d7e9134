local keys = {}
for k = 1, 2000 do keys[k] = "key" .. k end

return function(seed)
  local map, total = {}, seed
  for k = 1, 2000 do map[keys[k]] = k end
  for key in pairs(map) do total = total + map[key] end
  return total
end
