-- Finds the shortest round trip from a depot through five stops, by trying their orders in lexicographic order.
local STOPS = 5
local DEPOT = STOPS + 1

-- The way there and the way back differ in length.
local function newRoads(seed)
  local roads = {}
  for from = 1, DEPOT do
    local row = {}
    for to = 1, DEPOT do
      row[to] = (from * from * 7 + to * (from + seed + 3)) % 23 + 1
    end
    roads[from] = row
  end
  return roads
end

local function tripLength(roads, order)
  local length, at = 0, DEPOT
  for k = 1, STOPS do
    local stop = order[k]
    length, at = length + roads[at][stop], stop
  end
  return length + roads[at][DEPOT]
end

local function swap(list, i, j)
  local held = list[i]
  list[i] = list[j]
  list[j] = held
end

-- Turns the order into the next one, or returns false if it was the last.
local function advance(order)
  local pivot = STOPS - 1
  while pivot > 0 and order[pivot] > order[pivot + 1] do
    pivot = pivot - 1
  end
  if pivot == 0 then
    return false
  end
  local larger = STOPS
  while order[larger] < order[pivot] do
    larger = larger - 1
  end
  swap(order, pivot, larger)
  local low, high = pivot + 1, STOPS
  while low < high do
    swap(order, low, high)
    low, high = low + 1, high - 1
  end
  return true
end

-- The result has the shortest length in its last three digits. Before them is the sum of each trip's rank × length.
return function(seed)
  local roads, order = newRoads(seed), {}
  for k = 1, STOPS do
    order[k] = k
  end
  local shortest, total, rank = math.huge, 0, 0
  repeat
    local length = tripLength(roads, order)
    if length < shortest then
      shortest = length
    end
    rank = rank + 1
    total = total + rank * length
  until not advance(order)
  return 1000 * total + shortest
end
