-- Parses an HTML template and renders it. {{a.b}} is an escaped value, and {{a|f}} passes it through a filter first.
-- {{#a}}...{{/a}} is written for each element of a list, or once for another true value.
local PAGE = "<h1>{{title|upper}} for {{user.name}}</h1><ul>{{#items}}"
  .. "<li>{{name}}: {{currency}}{{price|money}}{{#sale}} <b>sale</b>{{/sale}}</li>"
  .. "{{/items}}</ul><p>Page {{page}}</p>"

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }
local FILTERS = {
  [""] = tostring,
  upper = string.upper,
  money = function(amount) return string.format("%.2f", amount) end,
}

local function split(name)
  local path = {}
  for part in name:gmatch("[^.]+") do
    path[#path + 1] = part
  end
  return path
end

-- Returns the nodes up to the end of a section or of the source, and the position after them.
local function parse(source, at, section)
  local nodes = {}
  while true do
    local first, last, mark, name, filter = source:find("{{([#/]?)([%w.]+)|?(%a*)}}", at)
    if not first then
      assert(not section, "a section is not closed")
      nodes[#nodes + 1] = source:sub(at)
      return nodes, #source + 1
    end
    nodes[#nodes + 1] = source:sub(at, first - 1)
    at = last + 1
    if mark == "/" then
      assert(name == section, "the wrong section is closed")
      return nodes, at
    end
    local node = { path = split(name), filter = assert(FILTERS[filter], "unknown filter") }
    if mark == "#" then
      node.body, at = parse(source, at, name)
    end
    nodes[#nodes + 1] = node
  end
end

local function lookUp(scope, path)
  local value = scope
  for k = 1, #path do
    value = value and value[path[k]]
  end
  return value
end

local function render(nodes, scope, out)
  for _, node in ipairs(nodes) do
    if type(node) == "string" then
      out[#out + 1] = node
    else
      local value = lookUp(scope, node.path)
      if not node.body then
        out[#out + 1] = node.filter(value):gsub("[&<>]", ENTITIES)
      elseif type(value) == "table" then
        local outer = { __index = scope }
        for _, element in ipairs(value) do
          render(node.body, setmetatable(element, outer), out)
        end
      elseif value then
        render(node.body, scope, out)
      end
    end
  end
  return out
end

return function(seed)
  local items = {}
  for k = 1, 4 do
    items[k] = { name = "Bolt <M" .. k .. ">", price = seed + k / 4, sale = (seed + k) % 3 == 0 }
  end
  local data = { title = "Offers", user = { name = "Ada & Co" }, currency = "€", items = items, page = seed }
  return table.concat(render(parse(PAGE, 1), data, {}))
end
