local byte, char, len, sub = string.byte, string.char, string.len, string.sub

return function(seed)
  local digit = 48 + seed
  local total = 0
  for _ = 1, 16 do
    total = total + byte(char(digit, 65)) + len(sub("performance", 3, -3))
  end
  return total
end
