local keys = {}
for k = 1, 1000 do keys[k] = "key" .. k end

return function(seed)
  local map, queue, total = {}, {}, seed
  for k = 1, 1000 do map[keys[k]], queue[k] = k, k end
  for key, n in pairs(map) do
    map[key], queue[n] = nil, nil
  end
  for k = 1, 1000, 2 do map[keys[k]] = 1 end
  for _, n in pairs(map) do total = total + n end
  return total + #queue
end
