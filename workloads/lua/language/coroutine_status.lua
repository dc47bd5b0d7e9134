local status, running = coroutine.status, coroutine.running
local thread = coroutine.create(status)

return function(seed)
  local total = 0
  for _ = 1, 16 do
    running()
    if status(thread) == "suspended" then total = total + seed end
  end
  return total
end
