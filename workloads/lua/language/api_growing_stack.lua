-- It has no upvalue and reads no global, so any state can call it.
return function(recurse, seed, depth)
  if depth == 0 then return seed end
  return 1 + recurse(recurse, seed, depth - 1)
end
