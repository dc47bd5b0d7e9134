local getn, maxn = table.getn, table.maxn
local list = { 1, 2, 3 }

return function(seed)
  local total = 0
  for _ = 1, 16 do
    total = total + getn(list) + maxn(list) + seed
  end
  return total
end
