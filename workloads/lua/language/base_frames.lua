local getinfo = debug.getinfo

return function(seed)
  local total = 0
  for _ = 1, 16 do
    total = total + getinfo(1, "nS").linedefined + seed
  end
  return total
end
