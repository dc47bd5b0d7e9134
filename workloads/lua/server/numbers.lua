return function(seed, _, serial)
  local whole, fraction = tostring(serial), (-serial - 0.5) .. ""
  if not (tonumber(whole) == serial and fraction + 0.5 == -serial) then
    error("wrong result: " .. whole .. " and " .. fraction .. " do not read back as they were")
  end
  local total = 0
  for k = 1, 16 do total = total + (serial + k * 0.25) end
  return total - 16 * serial + #whole + seed
end
