return function(seed, word)
  local path = "/users/" .. word .. "/orders"
  local loud = path:upper()
  local doubled = (loud:lower():sub(8, 15)):rep(2)
  local joined = table.concat({ word, doubled:reverse():reverse(), string.char(word:byte(1, -1)) }, ",")
  if joined ~= word .. "," .. word .. word .. "," .. word then
    error("wrong result: " .. tostring(joined))
  end
  return #joined + (loud < path and seed or -1)
end
