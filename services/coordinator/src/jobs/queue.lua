-- One job's queue. Redis checks no owner in XCLAIM or XACK, so every step that needs one is here.
local stream, queued, done, totals = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local group, step = 'coordinators', ARGV[1]

local function owns(holder, id)
  if redis.call('EXISTS', stream) == 0 then return false end
  return #redis.call('XPENDING', stream, group, id, id, 1, holder) > 0
end

if step == 'add' then
  if redis.call('EXISTS', stream) == 0 then
    redis.call('XGROUP', 'CREATE', stream, group, '0', 'MKSTREAM')
    redis.call('DEL', queued)
  end
  for i = 2, #ARGV do
    if redis.call('SADD', queued, ARGV[i]) == 1 then redis.call('XADD', stream, '*', 'part', ARGV[i]) end
  end
elseif step == 'claim' then
  if redis.call('EXISTS', stream) == 0 then return false end
  local holder, lease_ms = ARGV[2], ARGV[3]
  local function read(from)
    local reply = redis.call('XREADGROUP', 'GROUP', group, holder, 'COUNT', 1, 'STREAMS', stream, from)
    return reply and reply[1][2][1]
  end
  local entry = read('0')
    or redis.call('XAUTOCLAIM', stream, group, holder, lease_ms, '0', 'COUNT', 1)[2][1]
    or read('>')
  return entry and { entry[1], entry[2][2] } or false
elseif step == 'renew' then
  if not owns(ARGV[2], ARGV[3]) then return 0 end
  redis.call('XCLAIM', stream, group, ARGV[2], 0, ARGV[3], 'JUSTID')
  return 1
elseif step == 'give up' then
  -- A lease that was last renewed in 1970 has lapsed for everybody.
  if owns(ARGV[2], ARGV[3]) then redis.call('XCLAIM', stream, group, 'nobody', 0, ARGV[3], 'TIME', 1, 'JUSTID') end
elseif step == 'release' then
  if not owns(ARGV[2], ARGV[3]) then return 0 end
  redis.call('XACK', stream, group, ARGV[3])
  redis.call('XDEL', stream, ARGV[3])
  redis.call('SREM', queued, ARGV[4])
  return 1
elseif step == 'progress' then
  local uncounted = {}
  for i = 2, #ARGV do
    if redis.call('SISMEMBER', done, ARGV[i]) == 0 then uncounted[#uncounted + 1] = ARGV[i] end
  end
  return { redis.call('HGETALL', totals), uncounted }
elseif step == 'count' then
  if redis.call('SADD', done, ARGV[2]) == 1 then
    redis.call('HINCRBY', totals, 'parts', 1)
    for i = 3, #ARGV, 2 do redis.call('HINCRBY', totals, ARGV[i], ARGV[i + 1]) end
  end
end
return false
