local text

local function reader()
  local piece = text
  text = nil
  return piece
end

return function(seed)
  text = "return 2"
  return loadstring("return ...")(seed) + load(reader)()
end
