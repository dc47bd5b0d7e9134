return function(seed)
  local line = channel.make(1)
  local sent = channel.select({ "<-|", line, seed }, { "default" })
  local _, message = channel.select({ "|<-", line })
  line:close()
  return sent + message
end
