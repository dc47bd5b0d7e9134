local function refuse() error("refused") end
local function subtract() return nil - 1 end
local function compare() return {} < {} end
local function misuse() return string.rep() end

local function handled() return 1 end

return function(seed)
  local _, caught = xpcall(refuse, handled)
  if pcall(subtract) or pcall(compare) or pcall(misuse) then return -1 end
  return caught + seed
end
