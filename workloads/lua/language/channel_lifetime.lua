local make = channel.make

return function(seed)
  local total = 0
  for _ = 1, 16 do
    make():close()
    total = total + seed
  end
  return total
end
