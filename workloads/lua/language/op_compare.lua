local first, second = "apple", "apricot"

return function(seed)
  local total = 0
  for k = 1, 16 do
    local unset
    local early, same = first < second, first == second
    local chosen = unset or k
    if early and not same and first <= second and k <= 16 and seed < 10 and k ~= 0 then
      total = total + (early and chosen)
    end
    local negated = not unset
    if negated then total = total + seed end
  end
  return total
end
