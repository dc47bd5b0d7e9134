local line = "Key_1 = (a(b)c); 0xFF\t'so' tail."
local pattern = "^%u%l*[_%d]+%s*=%s-(%b())%p ()0x[0-9A-F]+%c(['\"])(%a+)%3[^.]*%.?%W*$"

return function(seed)
  local nested, at, _, word = string.match(line, pattern)
  return nested .. at .. word .. seed
end
