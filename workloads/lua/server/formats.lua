local format = string.format

return function(seed, word)
  local short = format(word .. " %s: %5.2f%%", word, 12.5)
  assert(short == word .. " " .. word .. ": 12.50%", short)
  local long = format("user=%q " .. word .. "=%03d flags=%x took=%dms", word, seed, 255, 40)
  assert(long:sub(1, 24) == 'user="' .. word .. '" ' .. word, long)
  return #long + long:byte(28) - 48
end
