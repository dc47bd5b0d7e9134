package.path = "/dev/?"

return function(seed)
  package.loaded.null = nil
  print("turn", seed, nil, true)
  dofile("/dev/null")
  return loadfile("/dev/null") and require("null") and seed
end
