return function(seed, word, serial)
  local base = { [word] = function(self) return self.value end }
  local class = { __index = base, __add = function(a, b) return a.value + b.value end }
  local a, b = setmetatable({ value = serial }, class), setmetatable({ value = seed }, class)
  local before = (a + b) - a[word](a)
  class.__index = function() return 3 end
  return before + b[word]
end
