return function(seed, word)
  local source = "local " .. word .. " = ... return " .. word .. " + 4, '" .. word .. "'"
  local result, name = assert(loadstring(source, word))(seed)
  if name ~= word then
    error("wrong result: " .. tostring(name))
  end
  return result
end
