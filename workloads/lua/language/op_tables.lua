local key = {}
local account = { fee = 2, [key] = 0, [0.5] = 1, cost = function(self) return self.fee end }

return function(seed)
  local total = 0
  for k = 1, 16 do
    local pair = { k, seed }
    account[key], account.last = pair[1], pair[2]
    total = total + account[key] + account.last + #pair + account:cost() + account[0.5]
  end
  return total
end
