-- A policy script: it reads the global `request` and returns a decision.
local total, names = 0, {}
for _, item in ipairs(request.items) do
  total = total + item.price * math.max(item.count, 1)
  table.insert(names, string.upper(item.name))
end
return total + request.id, request.user .. ":" .. table.concat(names, ",")
