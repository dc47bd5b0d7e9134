return function(seed)
  local total = 0
  for k = 1, 16 do
    total = total + (k * seed - k) / 2 + -k % 4 + k % 2 + 2 ^ seed
  end
  return total
end
