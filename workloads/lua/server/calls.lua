local function adder(step) return function(...) return step + select("#", ...), ... end end
local function refuse(reason) error({ reason = reason }) end

return function(seed, word, serial)
  local add, total = adder(serial), 0
  for k = 1, 8 do
    local sum, first = add(k + 0.5, word)
    total = total + (sum - serial) + first
  end
  local _, refusal = pcall(refuse, word)
  assert(refusal.reason == word, refusal.reason)
  return total + seed
end
