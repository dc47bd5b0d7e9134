local random, randomseed = math.random, math.randomseed

return function(seed)
  randomseed(seed)
  local within = seed
  for _ = 1, 128 do
    if random() < 1 and random(6) <= 6 then within = within + 1 end
  end
  return within
end
