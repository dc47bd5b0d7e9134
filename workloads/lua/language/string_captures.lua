return function(seed)
  return (string.gsub(seed, "()", "%1%0%1%0-", 1)) .. (string.gsub("abcdefgh", "[0-9]", ""))
end
