return function(a, b)
  return a + b, a * b
end
