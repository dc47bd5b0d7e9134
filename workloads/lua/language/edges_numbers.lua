-- Constants, operators and the math library. Each result is exact, so it is the same on any processor.
-- A compiler may fold an operation on constants, but leaves one on these variables to the interpreter.
local zero, one, two, seven, half = 0, 1, 2, 7, 0.5
local millis, max32, max53, huge, tiny = 1700000000000, 2147483647, 9007199254740991, 1e308, 5e-324

local function steps(first, last, step)
  local turns, final = 0, nil
  for k = first, last, step do
    turns, final = turns + 1, k
  end
  return turns, final
end

return function(seed, check)
  check(2147483648, -2147483649, 4294967296, 4294967297) --> 2147483648, -2147483649, 4294967296, 4294967297
  check(16777217, 9007199254740991, 100000000000000000000) --> 16777217, 9007199254740991, 1e20
  check(0xff, 0xFFFFFFFF, 0x100000000) --> 255, 4294967295, 4294967296
  check(0.1, .5, 5., 1E+3, 25e-2) --> 0.1, 0.5, 5, 1000, 0.25
  check(1.7976931348623157e308, 5e-324) --> 1.7976931348623157e308, 5e-324
  check(1, "1", "", "\0", "\255\0651", [[é\n]]) --> 1, "1", "", "\x00", "\xffA1", `é\n`
  check(2147483647 + 1, 65536 * 65536, 7 / 2, 0.1 + 0.2) --> 2147483648, 4294967296, 3.5, 0.30000000000000004
  check(-7 % 2, 7 % -2, -7 % -2, 5.5 % 2, 1700000000000 % 7) --> 1, -1, -1, 1.5, 1
  check(-2 ^ 2, (-2) ^ 3, 2 ^ -2, 2 ^ 3 ^ 2, 2 ^ 64) --> -4, -8, 0.25, 512, 18446744073709551616

  check(max32 + one, -max32 - two, max32 * two) --> 2147483648, -2147483649, 4294967294
  check(max53 + one, max53 + two, millis * millis) --> 9007199254740992, 9007199254740992, 2.89e24
  check(seven / two, -seven / two, one / 3) --> 3.5, -3.5, 0.3333333333333333
  check(one / zero, -one / zero, huge * two, tiny / 4) --> +Inf, -Inf, +Inf, 0
  check(-seven % two, seven % -two, -seven % -two, -4 % two) --> 1, -1, -1, 0
  check(-half % two, seven % 2.5, seven % half) --> 1.5, 2, 0
  check(millis % seven, -millis % seven, millis % 4294967296, max53 % two) --> 1, 6, 3487918080, 1
  check(two ^ 53, two ^ -one, (-two) ^ seven, zero ^ zero, 4 ^ half) --> 9007199254740992, 0.5, -128, 1, 2
  check(two ^ 1023, two ^ 1024, two ^ -1022) --> 8.98846567431158e307, +Inf, 2.2250738585072014e-308
  check(max53 - one < max53, max32 < max32 + one, zero < tiny, -huge < -millis) --> true, true, true, true
  check(4294967296 == zero, half == zero, -zero == zero) --> false, false, true
  local nan = zero / zero
  check(nan == nan, nan ~= nan, nan < one, nan >= one, nan <= nan) --> false, true, false, false, false
  check(steps(max32 - one, max32 + two, one)) --> 4, 2147483649
  check(steps(millis, -millis, -millis)) --> 3, -1700000000000
  check(steps(-one, zero, 0.25)) --> 5, 0
  check(steps(one, zero, one)) --> 0, nil

  check(math.floor(-half), math.floor(millis + half), math.floor(huge)) --> -1, 1700000000000, 1e308
  check(math.ceil(-1.5), math.ceil(millis + half), math.ceil(tiny)) --> -1, 1700000000001, 1
  check(math.abs(-2147483648), math.abs(-max53), math.abs(-tiny)) --> 2147483648, 9007199254740991, 5e-324
  check(math.max(-millis, -half), math.max(max32, millis, one)) --> -0.5, 1700000000000
  check(math.min(tiny, huge), math.min(-max32, -millis, zero)) --> 5e-324, -1700000000000
  check(math.fmod(-seven, two), math.fmod(seven, -two), math.fmod(millis + half, seven)) --> -1, 1, 1.5
  check(math.modf(-millis - half)) --> -1700000000000, -0.5
  check(math.frexp(-4294967296)) --> -0.5, 33
  check(math.ldexp(one, 40), math.ldexp(one, -1074)) --> 1099511627776, 5e-324
  check(math.sqrt(two ^ 100), math.sqrt(0.25), math.sqrt(zero)) --> 1125899906842624, 0.5, 0
  check(math.pow(-two, 33), math.pow(two, -two)) --> -8589934592, 0.25
  check(math.exp(zero), math.exp(-huge), math.log(one), math.log(zero)) --> 1, 0, 0, -Inf
  check(math.huge >= huge, math.pi) --> true, 3.141592653589793
  return seed
end
