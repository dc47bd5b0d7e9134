-- Moves four planets and their star under gravity, by the semi-implicit Euler method.
local sqrt = math.sqrt
local PLANETS, STEPS, DT = 4, 6, 0.125

local function newSystem(seed)
  local bodies = { { mass = 40 + seed, x = 0, y = 0, z = 0, vx = 0, vy = 0, vz = 0 } }
  for k = 1, PLANETS do
    bodies[k + 1] = { mass = k / 4, x = 3 * k, y = 5 - 2 * k, z = k % 2, vx = k / 2 - 1, vy = 4 - k / 2, vz = k / 8 }
  end
  return bodies
end

local function accelerate(bodies, dt)
  for i = 1, #bodies - 1 do
    local a = bodies[i]
    for j = i + 1, #bodies do
      local b = bodies[j]
      local dx, dy, dz = b.x - a.x, b.y - a.y, b.z - a.z
      local square = dx * dx + dy * dy + dz * dz
      local pull = dt / (square * sqrt(square))
      local onA, onB = pull * b.mass, pull * a.mass
      a.vx, a.vy, a.vz = a.vx + dx * onA, a.vy + dy * onA, a.vz + dz * onA
      b.vx, b.vy, b.vz = b.vx - dx * onB, b.vy - dy * onB, b.vz - dz * onB
    end
  end
end

local function move(bodies, dt)
  for _, body in ipairs(bodies) do
    body.x = body.x + body.vx * dt
    body.y = body.y + body.vy * dt
    body.z = body.z + body.vz * dt
  end
end

-- The moment of inertia about the origin. Unlike the energy, it is not conserved, so a missed step shows.
local function inertia(bodies)
  local total = 0
  for _, body in ipairs(bodies) do
    total = total + body.mass * (body.x ^ 2 + body.y ^ 2 + body.z ^ 2)
  end
  return total
end

return function(seed)
  local bodies = newSystem(seed)
  for _ = 1, STEPS do
    accelerate(bodies, DT)
    move(bodies, DT)
  end
  return 1000 * inertia(bodies)
end
