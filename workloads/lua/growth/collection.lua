local chain
for k = 1, 2000 do chain = { k, chain } end

return function(seed)
  collectgarbage()
  return chain[1] + seed
end
