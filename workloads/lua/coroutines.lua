local function body(total)
  for step = 1, 3 do
    total = total + coroutine.yield(total * step)
  end
  return total
end

local function start(seed)
  local thread = coroutine.create(body)
  local _, first = coroutine.resume(thread, seed)
  return thread, first
end

local function finish(thread, total)
  for step = 1, 3 do
    local _, value = coroutine.resume(thread, step)
    total = total + value
  end
  return total, coroutine.status(thread)
end

return { start = start, finish = finish, run = function(seed) return finish(start(seed)) end }
