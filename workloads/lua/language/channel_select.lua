local line = channel.make(1)
local default, receive = { "default" }, { "|<-", line, function() end }

return function(seed)
  local sent = channel.select({ "<-|", line, seed }, default)
  local _, message = channel.select(receive)
  return sent + message
end
