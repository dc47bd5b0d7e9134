-- Lists that a simple quicksort takes quadratic time on: few distinct values, in order, and in reverse.
return function(seed)
  local codes, rising, falling = {}, {}, {}
  for k = 1, 3000 do codes[k] = k % 3 end
  for k = 1, 1000 do rising[k], falling[k] = k, -k end
  table.sort(codes)
  table.sort(rising)
  table.sort(falling)
  return codes[1000] + 10 * codes[1001] + 100 * codes[2001] + rising[700] - falling[1] + seed
end
