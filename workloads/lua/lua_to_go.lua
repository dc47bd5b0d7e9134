return function(callback, turns)
  local total = 0
  for turn = 0, turns - 1 do
    total = total + callback(turn, "hp", "up", 0.5)
  end
  return total
end
