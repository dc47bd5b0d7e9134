local match, gmatch = string.match, string.gmatch

return function(seed)
  local total = 0
  for _ = 1, 16 do
    total = total + #match("ab", "b") + seed
    for letter in gmatch("ab", ".") do total = total + #letter end
  end
  return total
end
