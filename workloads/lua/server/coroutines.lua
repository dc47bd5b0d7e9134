return function(seed, _, serial)
  local step = coroutine.wrap(function(n)
    for _ = 1, 64 do n = coroutine.yield(n + 0.5) end
    return n
  end)
  local n = serial
  for _ = 0, 64 do n = step(n) end
  return n - serial + seed
end
