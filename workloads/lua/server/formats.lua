local format = string.format

return function(seed, word)
  local short = format(word .. " %s: %5.2f%%", word, 12.5)
  if short ~= word .. " " .. word .. ": 12.50%" then
    error("wrong result: " .. tostring(short))
  end
  local long = format("user=%q " .. word .. "=%03d flags=%x took=%dms", word, seed, 255, 40)
  if long:sub(1, 24) ~= 'user="' .. word .. '" ' .. word then
    error("wrong result: " .. tostring(long))
  end
  return #long + long:byte(28) - 48
end
