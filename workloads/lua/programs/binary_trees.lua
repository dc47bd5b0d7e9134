-- Builds, walks and drops complete binary trees of several depths, while one deeper tree stays alive.
local ITEM, LEFT, RIGHT = 1, 2, 3
local KEPT_DEPTH = 5

-- The children of item n hold 2n and 2n + 1. A tree of depth 0 is a leaf.
local function build(item, depth)
  if depth == 0 then
    return { item }
  end
  return { item, build(2 * item, depth - 1), build(2 * item + 1, depth - 1) }
end

-- The left side counts twice, so that a mirrored tree has another weight.
local function weigh(node)
  local left = node[LEFT]
  if not left then
    return node[ITEM]
  end
  return node[ITEM] + 2 * weigh(left) + weigh(node[RIGHT])
end

-- Makes short-lived trees of one depth, and returns their total weight.
local function churn(seed, depth, trees)
  local total = 0
  for k = 1, trees do
    total = total + weigh(build(seed + k, depth))
  end
  return total
end

return function(seed)
  local kept = build(seed, KEPT_DEPTH)
  local total, trees = 0, 8
  -- Each depth gets about as many nodes.
  for depth = 2, KEPT_DEPTH - 1 do
    total = total + churn(seed, depth, trees)
    trees = trees / 2
  end
  return total + weigh(kept)
end
