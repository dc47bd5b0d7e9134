local function plain(n)
  if n == 0 then return 0 end
  return 1 + plain(n - 1)
end

local function enclosing(n)
  if n == 0 then return 0 end
  local function depth() return n end
  return enclosing(n - 1) + depth()
end

local function guarded(n, ...)
  if n == 0 then return select("#", ...) end
  return (select(2, pcall(guarded, n - 1, ...)))
end

local function tail(n)
  if n == 0 then return 0 end
  return tail(n - 1)
end

return function(seed)
  return plain(1000) + enclosing(250) + guarded(150, 1, 2) + tail(1000) + seed
end
