return function(seed, word, serial)
  visitor = { name = word, id = serial }
  assert(visitor.name:upper():lower() == word, visitor.name)
  return math.max(visitor.id - serial, 5) + seed
end
