function price() return 250 end
