return function(seed)
  return string.format("%5d %-4s %.2f %x %g %c %q %s%%", seed, "ab", 1.5, 255, 0.25, 65, "q", "end")
end
