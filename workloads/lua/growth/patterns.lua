local words, letters, long = ("word "):rep(200), ("a"):rep(2000), ("%a"):rep(1000)

return function(seed)
  local found = select(2, words:gsub("%s", "_"))
  for _ in words:gmatch("%a+") do found = found + 1 end
  return found + #letters:match("^a*") + #letters:match("^.-$") + #letters:match(long) + #(letters:match("b") or "") + seed
end
