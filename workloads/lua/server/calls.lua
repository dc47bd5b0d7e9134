local function adder(step) return function(...) return step + select("#", ...), ... end end
local function refuse(reason) error({ reason = reason }) end

return function(seed, word, serial)
  local add, total = adder(serial), 0
  for k = 1, 8 do
    local sum, first = add(k + 0.5, word)
    total = total + (sum - serial) + first
  end
  local _, refusal = pcall(refuse, word)
  if refusal.reason ~= word then
    error("wrong result: " .. tostring(refusal.reason))
  end
  return total + seed
end
