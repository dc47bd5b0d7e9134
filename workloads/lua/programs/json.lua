-- Decodes an order from JSON, adds its total, and encodes it with sorted keys. It does not read \u escapes.
local ORDER = [[{"id": %d, "paid": true, "coupon": null, "note": "say \"hi\"\n",
  "lines": [{"sku": "bolt", "count": %d, "price": 0.25}, {"sku": "nut", "count": 12, "price": 1.5}],
  "ship": {"to": "Zoë", "express": false, "at": [-33.5, 151]}}]]

local null = {}
local WORDS = { ["true"] = true, ["false"] = false, null = null }
local UNESCAPED = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", ['"'] = '"', ["\\"] = "\\", ["/"] = "/" }
local ESCAPED = {}
for letter, char in pairs(UNESCAPED) do
  ESCAPED[char] = "\\" .. letter
end

-- Returns the next character that is not a space, and its position.
local function peek(text, at)
  local char = text:sub(at, at)
  while char == " " or char == "\n" or char == "\t" or char == "\r" do
    at = at + 1
    char = text:sub(at, at)
  end
  return char, at
end

-- Each decoder returns a value, and the position after it.
local decode

local function decodeString(text, at)
  local value = ""
  while true do
    local stop = assert(text:find('["\\]', at), "unfinished string")
    value = value .. text:sub(at, stop - 1)
    if text:sub(stop, stop) == '"' then
      return value, stop + 1
    end
    value = value .. assert(UNESCAPED[text:sub(stop + 1, stop + 1)], "unknown escape")
    at = stop + 2
  end
end

local function decodeMembers(text, at, closer)
  local members, char = {}, nil
  char, at = peek(text, at)
  if char == closer then
    return members, at + 1
  end
  repeat
    local key, value = #members + 1, nil
    if closer == "}" then
      key, at = decode(text, at)
      char, at = peek(text, at)
      assert(char == ":", "expected a colon")
      at = at + 1
    end
    value, at = decode(text, at)
    members[key] = value
    char, at = peek(text, at)
    at = at + 1
  until char ~= ","
  assert(char == closer, "expected a comma or a closing bracket")
  return members, at
end

function decode(text, from)
  local char, at = peek(text, from)
  if char == '"' then
    return decodeString(text, at + 1)
  elseif char == "{" or char == "[" then
    return decodeMembers(text, at + 1, char == "{" and "}" or "]")
  end
  local word = assert(text:match("^[%w.+-]+", at), "expected a value")
  local value = WORDS[word]
  if value == nil then
    value = assert(tonumber(word), "expected a number")
  end
  return value, at + #word
end

local function encode(value)
  if value == null then
    return "null"
  elseif type(value) == "string" then
    return '"' .. value:gsub('[%c"\\]', ESCAPED) .. '"'
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local parts = {}
  if #value > 0 then
    for k, element in ipairs(value) do
      parts[k] = encode(element)
    end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key in pairs(value) do
    parts[#parts + 1] = key
  end
  table.sort(parts)
  for k, key in ipairs(parts) do
    parts[k] = encode(key) .. ":" .. encode(value[key])
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

return function(seed)
  local order = decode(ORDER:format(seed, 4 * seed), 1)
  order.total = 0
  for _, line in ipairs(order.lines) do
    order.total = order.total + line.count * line.price
  end
  return encode(order)
end
