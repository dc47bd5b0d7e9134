-- Between numbers and text. Lua 5.1 writes a number with 14 digits, so no number that is converted here has more.
local millis, empty = 1700000000000, ""
local format = string.format

return function(seed, check)
  check(tostring(1700000000000)) --> "1700000000000"
  check(tostring(-1700000000000)) --> "-1700000000000"
  check(tostring(2147483647), tostring(2147483648)) --> "2147483647", "2147483648"
  check(tostring(-2147483649), tostring(4294967296)) --> "-2147483649", "4294967296"
  check(tostring(99999999999999), tostring(16777217)) --> "99999999999999", "16777217"
  check(tostring(0), tostring(-1), tostring(3.0)) --> "0", "-1", "3"
  check(tostring(0.1), tostring(-0.5)) --> "0.1", "-0.5"
  check(tostring(3.1415926535898), tostring(123456.789)) --> "3.1415926535898", "123456.789"
  check(tostring(1e100), tostring(-1.5e300)) --> "1e+100", "-1.5e+300"
  check(tostring(0.0001), tostring(1e-7), tostring(2.5e-300)) --> "0.0001", "1e-07", "2.5e-300"
  check(tostring(empty), tostring("é\0"), tostring(nil), tostring(false)) --> "", "é\x00", "nil", "false"

  check(millis .. empty, "t" .. -millis) --> "1700000000000", "t-1700000000000"
  check(4294967296 .. -0.25 .. 1e100) --> "4294967296-0.251e+100"
  check(empty .. empty, "é" .. empty .. "\255\0") --> "", "é\xff\x00"
  check(table.concat({ millis, -1, 0.5 }, " ")) --> "1700000000000 -1 0.5"
  check(string.len(millis), string.sub(-millis, 1, 3)) --> 13, "-17"

  check(tonumber("1700000000000"), tonumber("-2147483649")) --> 1700000000000, -2147483649
  check(tonumber("9007199254740991")) --> 9007199254740991
  check(tonumber("0.1"), tonumber("-.5"), tonumber("5.")) --> 0.1, -0.5, 5
  check(tonumber("1.5e300"), tonumber("2.5E-300")) --> 1.5e300, 2.5e-300
  check(tonumber(" \t-12\n"), tonumber("010")) --> -12, 10
  check(tonumber("0x100000000"), tonumber("ffffffff", 16)) --> 4294967296, 4294967295
  check(tonumber("Zz", 36), tonumber("101", 2), tonumber("8", 8)) --> 1295, 5, nil
  check(tonumber(empty), tonumber(" "), tonumber("-")) --> nil, nil, nil
  check(tonumber("1 2"), tonumber("1.5x"), tonumber("é")) --> nil, nil, nil
  check("1700000000000" + 1, "-0.5" * "4", " 0x10 " + 0, "1e100" + 0) --> 1700000000001, -2, 16, 1e100

  check(format("%d %d", millis, -millis)) --> "1700000000000 -1700000000000"
  check(format("%d", 9007199254740991)) --> "9007199254740991"
  check(format("%05d|%-4d|%+d", -42, -1, 0)) --> "-0042|-1  |+0"
  check(format("%x %X %o", 4294967296, 4294967295, 2147483648)) --> "100000000 FFFFFFFF 20000000000"
  check(format("%.0f %.3f", 2 ^ 53, -0.0626)) --> "9007199254740992 -0.063"
  check(format("%.17g %.14g", 0.1, 1 / 3)) --> "0.10000000000000001 0.33333333333333"
  check(format("%e %g", 1.5e300, 1e-300)) --> "1.500000e+300 1e-300"
  check(format("%s %s", millis, -0.5)) --> "1700000000000 -0.5"
  check(format("[%s|%3s|%.0s|%s]", empty, empty, "abc", "é")) --> "[|   ||é]"
  check(format(empty), format("%q", empty), format("%q", 'a"\\')) --> "", `""`, `"a\"\\"`
  return seed
end
