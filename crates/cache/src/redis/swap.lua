-- Swaps records, and then settles and evicts as retention.rs describes.
--
-- ledger:  a hash of "SIZE WORTH" by record, and the totals `held`, `written` and `work`
-- recent:  the unsettled records, by the bytes written up to each
-- settled: the others, by worth
local ledger, recent, settled = KEYS[1], KEYS[2], KEYS[3]
local prefix, ttl = ARGV[1], ARGV[2]
local room, recent_bytes, step = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local TOTALS = 3

-- If the server has evicted one of the three, the others mislead: start afresh.
local function count(command, key)
  return tonumber(redis.pcall(command, key)) or math.huge
end
local listed = count('ZCARD', recent) + count('ZCARD', settled)
local fields = count('HLEN', ledger)
if listed + fields > 0 and fields - listed ~= TOTALS then
  redis.call('UNLINK', ledger, recent, settled)
end

local totals = redis.call('HMGET', ledger, 'held', 'written', 'work')
local held, written = tonumber(totals[1]) or 0, tonumber(totals[2]) or 0
local work = tonumber(totals[3]) or 0

local function account(name)
  local size, worth = string.match(redis.call('HGET', ledger, name) or '', '^(%d+) (%d+)$')
  return tonumber(size) or 0, worth or 0
end

local function settle()
  local due = redis.call('ZRANGE', recent, '-inf', written - recent_bytes, 'BYSCORE', 'LIMIT', 0, step)
  for _, name in ipairs(due) do
    local _, worth = account(name)
    redis.call('ZREM', recent, name)
    redis.call('ZADD', settled, worth, name)
  end
  return #due < step
end

local function evict()
  for _ = 1, step do
    if held <= room then return true end
    local name = redis.call('ZPOPMIN', settled)[1] or redis.call('ZPOPMIN', recent)[1]
    if not name then
      held = 0
      return true
    end
    held = held - account(name)
    redis.call('HDEL', ledger, name)
    redis.call('DEL', prefix .. name)
  end
  return false
end

local conflicts = {}
for i = 6, #ARGV, 6 do
  local name, expected, record, size, nodes, lead = unpack(ARGV, i, i + 5)
  -- Unlike GET, MGET takes a key of another type for a missing one, which SET then replaces.
  local found = redis.call('MGET', prefix .. name)[1] or ''
  if found == expected then
    redis.call('SET', prefix .. name, record, 'EX', ttl)
    local replaced = account(name)
    if replaced > 0 then redis.call('ZREM', settled, name) end
    held, written, work = held - replaced + size, written + size, work + nodes
    redis.call('HSET', ledger, name, string.format('%s %.0f', size, work + lead))
    redis.call('ZADD', recent, written, name)
  end
  conflicts[#conflicts + 1] = found ~= expected and found
end

local tidy = settle() and evict()
redis.call('HSET', ledger, 'held', held, 'written', written, 'work', work)
for _, key in ipairs(KEYS) do
  redis.call('EXPIRE', key, ttl)
end
return { conflicts, tidy and 1 or 0 }
