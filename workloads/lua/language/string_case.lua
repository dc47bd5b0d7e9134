local lower, upper, reverse, rep = string.lower, string.upper, string.reverse, string.rep

return function(seed)
  local text, line = "Gopher" .. seed, nil
  for _ = 1, 16 do
    line = rep(reverse(lower(upper(text))), 2)
  end
  return line
end
