-- Keys that become equal if cut to 32 bits, to an integer or to a float32, and lists that are empty or hold nil.
-- The large keys are all above 2^26, as GopherLua fills an array up to a smaller one.
local KEYS = {
  1, 0, -1, 1.5, -1.5, 2147483648, -2147483648, 4294967296, 4294967297, 2 ^ 53 - 1, 2 ^ 53, 1e300, 1e-300, math.huge,
  "1", "", "\0", "é",
}

local function count(t)
  local entries = 0
  for _ in pairs(t) do
    entries = entries + 1
  end
  return entries
end

local function sorted(list)
  table.sort(list)
  return unpack(list)
end

return function(seed, check)
  local t = {}
  for place, key in ipairs(KEYS) do
    t[key] = place
  end
  check(count(t)) --> 18
  check(t[1], t[1.0], t["1"], t[0], t[-1]) --> 1, 1, 15, 2, 3
  check(t[1.5], t[-1.5], t[0.5], t[2]) --> 4, 5, nil, nil
  check(t[2 ^ 31], t[-2 ^ 31], t[2 ^ 32], t[2 ^ 32 + 1], t[2 ^ 32 + 2]) --> 6, 7, 8, 9, nil
  check(t[9007199254740991], t[9007199254740992]) --> 10, 11
  check(t[1e300], t[1e-300], t[math.huge], t[-math.huge]) --> 12, 13, 14, nil
  check(t[""], t["\0"], t["é"], t["\195"], t[nil]) --> 16, 17, 18, nil, nil
  check(rawget(t, 4294967297), rawget(t, 1.5), rawget(t, -1)) --> 9, 4, 3
  rawset(t, 4294967297, nil)
  t[1.5] = nil
  check(t[4294967297], t[1.5], t[1], count(t)) --> nil, nil, 1, 16
  check(next({ [1700000000000] = false })) --> 1700000000000, false
  check(next({ [-0.25] = "" })) --> -0.25, ""
  check((next({})), #{}, #{ [0] = 1, [-1] = 1, [1.5] = 1 }) --> nil, 0, 0

  local list = {}
  check(table.concat(list, ","), table.maxn(list), (table.remove(list))) --> "", 0, nil
  table.insert(list, -0.5)
  table.insert(list, 1, 4294967296)
  table.insert(list, 3, "")
  check(unpack(list)) --> 4294967296, -0.5, ""
  check(table.concat(list, "é"), table.concat(list, ",", 3, 2)) --> "4294967296é-0.5é", ""
  check(table.remove(list, 1), table.remove(list), #list) --> 4294967296, "", 1
  check(sorted({ 4294967296, -0.5, 1e300, 1, -4294967297, 0.25 })) --> -4294967297, -0.5, 0.25, 1, 4294967296, 1e300
  check(sorted({ "é", "a", "", "Z", "a\0" })) --> "", "Z", "a", "a\x00", "é"

  check(select("#"), select("#", nil), select("#", nil, nil)) --> 0, 1, 2
  check(select(-1, "a", "b", "c")) --> "c"
  check(select(-2, "a", nil, "c")) --> nil, "c"
  check(select("#", select(3, "a", "b"))) --> 0
  check(select("#", unpack({})), select("#", unpack(KEYS, 3, 2))) --> 0, 0
  check(unpack({ 1, nil, 3 }, 1, 4)) --> 1, nil, 3, nil
  return seed
end
