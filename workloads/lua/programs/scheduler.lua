-- Runs periodic tasks on one simulated processor. Sensors post readings to a mailbox, and a logger drains it.
-- The task that has been due longest runs next, and the lower id wins a tie.
local SENSORS, DISPATCHES = 6, 48

local function class(parent)
  local methods = setmetatable({}, parent)
  methods.__index = methods
  return methods
end

local Task = class()

function Task:new(id, period)
  return setmetatable({ id = id, period = period, due = 0 }, self)
end

function Task:precedes(other)
  return self.due < other.due or self.due == other.due and self.id < other.id
end

-- A task's run method returns how many ticks it took.
local Sensor, Logger = class(Task), class(Task)

function Sensor:run(system)
  table.insert(system.mailbox, self.id * system.clock)
  return self.id % 3 + 1
end

function Logger:run(system)
  local readings = system.mailbox
  system.mailbox = {}
  for _, reading in ipairs(readings) do
    system.log = (system.log * 31 + reading) % 1000003
  end
  return 1 + #readings
end

-- The waiting tasks are in a binary heap.
local Heap = class()

function Heap:push(task)
  local at = #self + 1
  while at > 1 do
    local parent = (at - at % 2) / 2
    if not task:precedes(self[parent]) then
      break
    end
    self[at] = self[parent]
    at = parent
  end
  self[at] = task
end

function Heap:pop()
  local first, last = self[1], table.remove(self)
  local size, at = #self, 1
  while 2 * at <= size do
    local child = 2 * at
    if child < size and self[child + 1]:precedes(self[child]) then
      child = child + 1
    end
    if last:precedes(self[child]) then
      break
    end
    self[at] = self[child]
    at = child
  end
  if size > 0 then
    self[at] = last
  end
  return first
end

return function(seed)
  local system, waiting = { clock = 0, log = seed, mailbox = {} }, setmetatable({}, Heap)
  local logger = Logger:new(0, 20)
  waiting:push(logger)
  for id = 1, SENSORS do
    waiting:push(Sensor:new(id, 4 * id + seed))
  end
  for _ = 1, DISPATCHES do
    local task = waiting:pop()
    system.clock = math.max(system.clock, task.due)
    local ticks = task:run(system)
    system.clock = system.clock + ticks
    task.due = system.clock + task.period
    waiting:push(task)
  end
  logger:run(system)
  return 1000 * system.log + system.clock
end
