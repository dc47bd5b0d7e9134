local debug, kept = debug, 0

local function keep() return kept end

return function(seed)
  debug.setlocal(1, 1, select(2, debug.getlocal(1, 1)) + 1)
  debug.setupvalue(keep, 1, seed)
  return select(2, debug.getupvalue(keep, 1)) + debug.getinfo(1, "Sl").linedefined
end
