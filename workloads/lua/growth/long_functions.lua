local n = ...
local t = { inner = {} }
--[[repeat 50]] function t.inner.fINDEX(a, ...) return a, ... end function t:mINDEX() return n end --[[end]]
return t.inner.f50(t:m1())
