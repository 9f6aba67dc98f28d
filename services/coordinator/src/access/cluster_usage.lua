-- Notes how many calls of one token a coordinator has open, and admits what fits of its new ones.
-- Times are microseconds on the server's clock, so the coordinators' clocks need not agree.
local open, paid = KEYS[1], KEYS[2]
local us, ours, wanted = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
-- A cap of 0 is none.
local most_open, rate, lapse = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local time, minute = redis.call('TIME'), 60e6
local now = time[1] * 1e6 + time[2]
local admitted, wait = wanted, 0

if most_open > 0 then
  local total, counts = ours, redis.call('HGETALL', open)
  for i = 1, #counts, 2 do
    local count, lapses = string.match(counts[i + 1], '(%d+) (%d+)')
    if counts[i] == us or tonumber(lapses) < now then
      redis.call('HDEL', open, counts[i])
    else
      total = total + count
    end
  end
  admitted = math.max(0, math.min(admitted, most_open - total))
end

if rate > 0 and admitted > 0 then
  -- When the calls so far would have ended at the allowed pace. It may be a minute ahead.
  local ahead = math.max(0, math.min(minute, (redis.call('GET', paid) or 0) - now))
  local pace = math.max(1, math.floor(minute / rate))
  local room = math.floor((minute - ahead) / pace)
  if room < admitted then
    admitted, wait = room, ahead + (room + 1) * pace - minute
  end
  redis.call('SET', paid, string.format('%.0f', now + ahead + admitted * pace), 'EX', 61)
end

if most_open > 0 and ours + admitted > 0 then
  redis.call('HSET', open, us, string.format('%d %.0f', ours + admitted, now + lapse))
  redis.call('PEXPIRE', open, lapse / 1000)
end
-- With a wait, the rest is over the rate, and without one over the cap on open calls.
return { admitted, wait }
