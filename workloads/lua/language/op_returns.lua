local function none() end
local function three(n) return n, 1, 2 end
local function all(...) return ... end
local function tail(n) return all(n, 1) end

return function(seed)
  local total = 0
  for k = 1, 16 do
    local missing, also = none()
    local first, one, two, fourth = three(k)
    local passed, last, past = tail(seed)
    if not (missing or also or fourth or past) then total = total + first + one + two + passed + last end
  end
  return total
end
