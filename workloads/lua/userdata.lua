return function(object, turns)
  local total = 0
  for turn = 0, turns - 1 do
    total = total + object:record(turn)
  end
  return total
end
