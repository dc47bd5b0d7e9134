-- A string is bytes, which need not be UTF-8. A negative index counts from its end.
local word, empty, accented, binary = "gopher", "", "héé", "a\0\255b"

return function(seed, check)
  check(word:sub(-3), word:sub(-3, -2), word:sub(2, -2)) --> "her", "he", "ophe"
  check(word:sub(0), word:sub(-100, 100), word:sub(-6, -6)) --> "gopher", "gopher", "g"
  check(word:sub(7), word:sub(4, 3), word:sub(1, 0), word:sub(-1, -2)) --> "", "", "", ""
  check(word:sub(1, -100), word:sub(100, 200)) --> "", ""
  check(word:sub(2, 2147483647), word:sub(-2147483647, 2)) --> "opher", "go"
  check(empty:sub(1), empty:sub(-1), empty:sub(0, 0)) --> "", "", ""
  check(accented:sub(2, 2), accented:sub(-2), accented:sub(3, 4)) --> "\xc3", "é", "\xa9\xc3"
  check(binary:sub(2, 3), binary:sub(-2)) --> "\x00\xff", "\xffb"

  check(word:byte(-1)) --> 114
  check(word:byte(-2, -1)) --> 101, 114
  check(word:byte(5, 100)) --> 101, 114
  check(accented:byte(2, 3)) --> 195, 169
  check(binary:byte(1, -1)) --> 97, 0, 255, 98
  check(select("#", word:byte(7)), select("#", word:byte(3, 2)), select("#", empty:byte(1))) --> 0, 0, 0
  check(string.char(), string.char(0), string.char(127, 128, 255)) --> "", "\x00", "\x7f\x80\xff"
  check(string.char(195, 169)) --> "é"

  check(empty:len(), accented:len(), binary:len()) --> 0, 5, 4
  check(#empty, #accented, #binary, #"😀") --> 0, 5, 4, 4
  check(word:rep(0), word:rep(-1), word:rep(1), empty:rep(1000)) --> "", "", "gopher", ""
  check(accented:rep(2), binary:rep(2)) --> "hééhéé", "a\x00\xffba\x00\xffb"
  check(#word:rep(50), word:rep(50):sub(-7)) --> 300, "rgopher"
  check(empty:upper(), empty:lower(), empty:reverse()) --> "", "", ""
  check(("@az[`AZ{"):upper(), ("@az[`AZ{"):lower()) --> "@AZ[`AZ{", "@az[`az{"
  check(("a€\0b"):upper(), ("A€\0B"):lower()) --> "A€\x00B", "a€\x00b"
  check(accented:reverse(), binary:reverse()) --> "\xa9\xc3\xa9\xc3h", "b\xff\x00a"

  check(empty < word, empty < empty, empty <= empty) --> true, false, true
  check("go" < word, word < "go", "Z" < "a", "10" < "9") --> true, false, true, true
  check("hz" < accented, "\127" < "\128", "\254" < "\255", "\255" <= "\254") --> true, true, true, false
  check("a" < "a\0", "a\0b" < "a\0c", "a\0b" == "a\0c") --> true, true, false
  check(accented == "h\195\169\195\169", "1" == 1, empty == nil) --> true, false, false
  return seed
end
