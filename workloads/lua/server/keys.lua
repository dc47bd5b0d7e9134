return function(seed, word, serial)
  local record = { [word] = seed, [word .. "_id"] = serial, [serial] = word, [serial + 0.5] = true }
  record[word .. "_id"] = nil
  local names = {}
  for key in pairs(record) do
    if type(key) == "string" then table.insert(names, key) end
  end
  table.insert(names, word .. "z")
  table.insert(names, word .. "a")
  table.sort(names)
  if not (names[1] == record[serial] and names[3] == word .. "z") then
    error("wrong result: " .. tostring(names[1]))
  end
  return #names + record[word]
end
