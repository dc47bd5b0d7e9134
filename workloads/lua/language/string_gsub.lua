local gsub, names = string.gsub, { a = "x", b = "y" }

local function twice(letter) return letter .. letter end

return function(seed)
  return (gsub(gsub(gsub("abab" .. seed, ".", names), "(x)", "<%1>"), "y", twice))
end
