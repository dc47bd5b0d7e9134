local function pause(n) coroutine.yield(n + 1) end

return function(seed)
  local _, answer = coroutine.resume(coroutine.create(pause), seed)
  return answer + coroutine.wrap(pause)(seed)
end
