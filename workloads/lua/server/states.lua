return function(seed, word, serial)
  visitor = { name = word, id = serial }
  if visitor.name:upper():lower() ~= word then
    error("wrong result: " .. tostring(visitor.name))
  end
  return math.max(visitor.id - serial, 5) + seed
end
