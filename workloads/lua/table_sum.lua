return function(numbers, total)
  for i = 1, #numbers do
    total = total + numbers[i]
  end
  return total
end
