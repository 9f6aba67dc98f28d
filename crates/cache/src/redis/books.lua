-- Opens the cache's books. Every script starts with this.
--
-- ledger:  a hash of "SIZE WORTH" by record, and the totals `held`, `written` and `work`
-- recent:  the unsettled records, by the bytes written up to each
-- settled: the others, by worth
local ledger, recent, settled = KEYS[1], KEYS[2], KEYS[3]
local prefix = ARGV[1]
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
