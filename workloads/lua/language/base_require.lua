local loaded = package.loaded

package.preload.tools = function(name)
  local setfenv, globals = setfenv, _G
  module(name, package.seeall)
  size = 4
  setfenv(1, globals)
end

return function(seed)
  loaded.tools = nil
  return require("tools").size + require("tools").size + seed
end
