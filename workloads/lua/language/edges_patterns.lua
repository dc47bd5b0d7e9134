-- Searches in empty and non-ASCII strings, from negative positions, and with empty matches.
local empty, accented, binary = "", "héé!", "a\0\255b"

local function matches(text, pattern)
  local found = {}
  for match in text:gmatch(pattern) do
    found[#found + 1] = match
  end
  return #found, table.concat(found, "|")
end

return function(seed, check)
  check(("abcabc"):find("b", -3)) --> 5, 5
  check(("abcabc"):find("b", -100)) --> 2, 2
  check(("abcabc"):find("c", -1, true)) --> 6, 6
  check(("abc"):find("a", 2), ("abc"):find("c", 4), (empty:find("a"))) --> nil, nil, nil
  check(empty:find(empty)) --> 1, 0
  check(("abc"):find("x*")) --> 1, 0
  check(("a.c"):find(".", 1, true)) --> 2, 2
  check(accented:find("é", 3)) --> 4, 5
  check(accented:find("!", 1, true)) --> 6, 6
  check(binary:find("\0\255", 1, true)) --> 2, 3
  check(binary:find("%z")) --> 2, 2

  check(empty:match("^(.*)$")) --> ""
  check(("abc"):match("..", -2)) --> "bc"
  check(accented:match("^h(.)")) --> "\xc3"
  check(accented:match("[\128-\255]+")) --> "éé"
  check(accented:match("()!()")) --> 6, 7
  check(("k="):match("(%w*)=(%w*)")) --> "k", ""
  check(("t=-1700000000000"):match("%-?%d+")) --> "-1700000000000"
  check((empty:match(".")), (("\255"):match("%a"))) --> nil, nil

  check(matches(empty, ".")) --> 0, ""
  check(matches("é", ".")) --> 2, "\xc3|\xa9"
  check(matches("é,,€", "([^,]*),")) --> 2, "é|"
  check(matches("ab", "x*")) --> 3, "||"

  check(empty:gsub("a", "b")) --> "", 0
  check(("ab"):gsub(empty, "-")) --> "-a-b-", 3
  check(accented:gsub("é", empty)) --> "h!", 2
  check(accented:gsub("é", "<%0>", 1)) --> "h<é>é!", 1
  check(binary:gsub("\255", "%%")) --> "a\x00%b", 1
  check(("ab"):gsub(".", { a = 1700000000000, b = false })) --> "1700000000000b", 2
  check(("ab"):gsub("b", function() return -0.5 end)) --> "a-0.5", 1
  return seed
end
