return function(seed)
  local total, k = 0, 0
  ::again::
  k = k + 1
  if k % 2 == 1 then goto skip end
  total = total + k + seed
  ::skip::
  if k < 16 then goto again end
  return total
end
