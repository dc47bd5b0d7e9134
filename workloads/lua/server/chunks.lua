return function(seed, word)
  local source = "local " .. word .. " = ... return " .. word .. " + 4, '" .. word .. "'"
  local result, name = assert(loadstring(source, word))(seed)
  assert(name == word, name)
  return result
end
