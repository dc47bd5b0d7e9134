local gsub, upper = string.gsub, string.upper

return function(seed, word)
  local page = "Dear {" .. word .. "}, your order has left. Thank you, {" .. word .. "}."
  local filled, count = gsub(page, "{(" .. word .. ")}", "<%1>")
  local shouted = gsub(filled, "<" .. word .. ">", upper)
  local name = upper(word)
  if shouted ~= "Dear <" .. name .. ">, your order has left. Thank you, <" .. name .. ">." then
    error("wrong result: " .. tostring(shouted))
  end
  return count + seed
end
