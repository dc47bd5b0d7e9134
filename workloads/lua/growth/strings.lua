local rep = string.rep

return function(seed)
  local text = rep("a", 65536) .. "b"
  local parts = {}
  for k = 1, 1024 do parts[k] = text:sub(k, k + 63) end
  local joined = table.concat(parts):upper():lower():reverse()
  return text:find("ab", 1, true) + #joined + select("#", text:byte(1, 2048)) + #("%s"):format(text) + seed
end
