return function(seed)
  local suffix = "x"
  local total = 0
  for _ = 1, 16 do
    total = total + #("id" .. seed .. "/" .. suffix)
  end
  return total + seed
end
