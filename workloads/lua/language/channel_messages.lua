local line = channel.make(1)

return function(seed)
  local total = 0
  for _ = 1, 16 do
    line:send(seed)
    local _, message = line:receive()
    total = total + message
  end
  return total
end
