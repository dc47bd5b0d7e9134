local tostring = tostring
local values = { {}, tostring, coroutine.create(tostring), newproxy(), channel.make(), true }

return function(seed)
  local total = 0
  for k = 1, 16 do
    if #tostring(values[k % 7]) > 2 and tostring(nil) ~= tostring(true) then total = total + seed end
  end
  return total
end
