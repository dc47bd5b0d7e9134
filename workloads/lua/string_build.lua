return function(seed)
  local parts = {}
  for k = 1, 8 do
    parts[k] = string.format("%s=%d", "k" .. k, seed + k) .. "/" .. tostring(k + 0.5)
  end
  local text = table.concat(parts, ";")
  return #text, text
end
