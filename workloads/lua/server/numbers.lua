return function(seed, _, serial)
  local whole, fraction = tostring(serial), (-serial - 0.5) .. ""
  assert(tonumber(whole) == serial and fraction + 0.5 == -serial, fraction)
  local total = 0
  for k = 1, 16 do total = total + (serial + k * 0.25) end
  return total - 16 * serial + #whole + seed
end
