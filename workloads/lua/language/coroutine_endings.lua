local create, resume = coroutine.create, coroutine.resume

local function returns(n) return n, 1 end
local function fails() error({}) end
local function delegates(n) return math.abs(n) end

return function(seed)
  local done = create(returns)
  local _, first, one = resume(done, seed)
  local _, second = resume(create(delegates), seed)
  if resume(create(fails)) or resume(done) then return -1 end
  return first + one + second
end
