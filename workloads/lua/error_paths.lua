return {
  refuse = function(seed)
    error({ code = seed })
  end,
  guard = function(callback, seed)
    local ok, message = pcall(callback, seed)
    -- The position in front of the message is each engine's own affair.
    return ok, string.sub(message, -10)
  end,
}
