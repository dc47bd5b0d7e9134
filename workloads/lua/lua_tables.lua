local function descending(a, b) return a > b end

return function(seed)
  local list, squares = {}, {}
  for k = 1, 32 do
    table.insert(list, (k * 13 + seed) % 32)
  end
  table.sort(list, descending)
  local ranked = 0
  for rank, value in ipairs(list) do
    ranked = ranked + rank * (value + seed)
    squares[value + 0.5] = value * value
  end
  local total = 0
  for key, square in pairs(squares) do
    total = total + key * square
  end
  return ranked, total
end
