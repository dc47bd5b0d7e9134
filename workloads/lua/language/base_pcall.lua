local pcall, xpcall = pcall, xpcall

local function work() end

return function(seed)
  local total = 0
  for _ = 1, 16 do
    if pcall(work) and xpcall(work, work) then total = total + seed end
  end
  return total
end
