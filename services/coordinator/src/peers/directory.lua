-- Renews one coordinator's entry, and returns those of all that have renewed theirs lately.
-- The time is Redis's, so the coordinators' clocks need not agree.
local directory, id, entry, lapse = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
local now = tonumber(redis.call('TIME')[1])
redis.call('HSET', directory, id, now .. ' ' .. entry)
redis.call('EXPIRE', directory, lapse)

local all, fresh = redis.call('HGETALL', directory), {}
for i = 1, #all, 2 do
  local renewed, listed = string.match(all[i + 1], '^(%d+) (.*)$')
  if renewed and math.abs(now - renewed) <= lapse then
    fresh[#fresh + 1] = listed
  else
    redis.call('HDEL', directory, all[i])
  end
end
return fresh
