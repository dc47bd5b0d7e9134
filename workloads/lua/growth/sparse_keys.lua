return function(seed)
  local spread, falling, huge, total = {}, {}, {}, seed
  for k = 1, 600 do
    spread[8 * k], falling[601 - k], huge[2 ^ 32 + k] = k, k, k
  end
  for _, sparse in ipairs({ spread, falling, huge }) do
    for _, n in pairs(sparse) do total = total + n end
  end
  return total
end
