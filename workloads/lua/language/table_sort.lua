return function(seed)
  local words = { "pear", "fig", "plum", "date", "lime", "kiwi", "apple", "peach" }
  table.sort(words)
  return table.concat(words, " ", 1, 4) .. seed
end
