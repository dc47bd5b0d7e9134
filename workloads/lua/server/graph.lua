-- A graph of accounts, with the values that a server's data has: records, lists, strings, numbers and closures.
local graph = {}

function graph.account(id, sponsor)
  local balance = id + 0.5
  return {
    id = id, name = "account-" .. id, sponsor = sponsor,
    orders = { id + 0.25, id + 0.75, "open" },
    balance = function() return balance end,
  }
end

function graph.build(count)
  local accounts = {}
  for id = 1, count do accounts[id] = graph.account(id, accounts[(id - id % 2) / 2]) end
  return accounts
end

-- Each request looks an account up, and makes a reply that is garbage at once.
function graph.serve(accounts, requests, seed)
  local total = 0
  for request = 1, requests do
    local account = accounts[2 + (request * 7919 + seed) % (#accounts - 1)]
    local reply = { greeting = "hello " .. account.name, owed = account.balance(), lines = { unpack(account.orders) } }
    total = total + (reply.owed - reply.lines[1]) + (account.sponsor.id * 2 + account.id % 2 - account.id)
  end
  return total + seed
end

return graph
