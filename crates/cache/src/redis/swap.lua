-- Swaps records, and then settles and evicts as retention.rs describes. It follows books.lua.
local ttl = ARGV[2]
local room, recent_bytes, step = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])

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
