local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function counter(count)
  return function(step)
    count = count + step
    return count
  end
end

local function weigh(...)
  local total = 0
  for k = 1, select("#", ...) do
    total = total + k * (select(k, ...))
  end
  return total
end

local object = { describe = function(self, n) return self.depth + n end, depth = 0 }
for depth = 1, 4 do
  object = setmetatable({ depth = depth }, { __index = object })
end

return function(seed)
  local advance, count = counter(seed), 0
  for k = 1, 16 do
    count = advance(object:describe(k))
  end
  return fibonacci(9) + count, weigh(seed, 2, 3, 4, 5)
end
