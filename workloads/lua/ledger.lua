-- The fixed program. It calls no library, so it runs in any state, and totals 505.
local ledger = { name = "ledger", handlers = {} }

local entries = {
  { kind = "credit", amount = 120, note = "opening" },
  { kind = "debit", amount = 45.5, note = "supplies" },
  { kind = "credit", amount = 300, note = "invoice" },
  { kind = "interest", amount = 2, note = "quarter" },
  { kind = "debit", amount = 260, note = "rent" },
  { kind = "memo", amount = 0, note = "audited" .. " in full" },
}

local function account(balance)
  local function apply(change)
    return function(entry)
      balance = change(balance, entry)
      return balance
    end
  end
  return apply, function() return balance end
end

local apply, balance = account(0)

ledger.handlers.credit = apply(function(sum, entry) return sum + entry.amount end)
ledger.handlers.debit = apply(function(sum, entry) return sum - entry.amount end)
ledger.handlers.interest = apply(function(sum, entry) return sum * entry.amount end)
ledger.handlers.memo = apply(function(sum, entry) return sum + #entry.note + 1 end)

function ledger.post(batch)
  for i = 1, #batch do
    local entry = batch[i]
    ledger.handlers[entry.kind](entry)
  end
  return balance()
end

ledger.entries = entries
ledger.total = ledger.post(entries)
return ledger
