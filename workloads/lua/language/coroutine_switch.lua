local resume, yield = coroutine.resume, coroutine.yield

local function echo(n)
  while true do n = yield(n) end
end

local thread, wrapped = coroutine.create(echo), coroutine.wrap(echo)

return function(seed)
  local total = 0
  for k = 1, 16 do
    local _, answer = resume(thread, k)
    total = total + answer + wrapped(seed)
  end
  return total
end
