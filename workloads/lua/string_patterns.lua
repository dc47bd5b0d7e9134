local line = "GET /orders/4711?user=ada&page=12&sort=date HTTP/1.1"

return function(seed)
  local text = line .. " id=" .. seed
  local from, to = string.find(text, "%d+")
  local method, path = string.match(text, "^(%u+) ([^?]+)")
  local values = ""
  for key, value in string.gmatch(text, "(%a+)=(%w+)") do
    values = values .. #key .. value
  end
  local masked, count = string.gsub(path, "%d", "#")
  return from * 10000 + to * 100 + count, method .. masked .. values
end
