-- One of an application's modules. The worker puts `local revision = N` in front.
local rules = {}
for level = 1, 8 do
  rules[level] = { level = level, weight = revision + level, label = "level " .. level }
end

local function score(rule, input)
  if input < rule.level then return 0 end
  return rule.weight
end

return {
  evaluate = function(input)
    local total = 0
    for _, rule in ipairs(rules) do
      total = total + score(rule, input)
    end
    return total
  end,
}
