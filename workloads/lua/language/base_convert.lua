local tonumber, tostring = tonumber, tostring

return function(seed)
  local total = 0
  for _ = 1, 16 do
    total = total + tonumber(tostring(seed)) + tonumber("ff", 16) + tonumber("0.5") + ("2" + -"1")
  end
  return total
end
