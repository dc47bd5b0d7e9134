-- Each program here returns a function of a seed from 0 to 9, a word, and the serial number that the word spells.
local find, match, gmatch = string.find, string.match, string.gmatch

return function(seed, word)
  local line = "GET /orders/1234?user=ada&" .. word .. "=" .. seed .. "&sort=date HTTP/1.1"
  local first, last = find(line, word .. "=%d")
  local value = match(line, "&" .. word .. "=(%d+)&")
  local count = 0
  for _ in gmatch(line, "[?&]" .. word .. "=") do count = count + 1 end
  return last - first + value + count
end
