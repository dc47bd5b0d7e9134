-- The shop's own rule: a tenth off every line of ten or more.
function total(lines)
  local sum = 0
  for _, line in ipairs(lines) do
    local cents = price(line.article) * line.count
    if line.count >= 10 then cents = cents - math.floor(cents / 10) end
    sum = sum + cents
  end
  return sum
end
