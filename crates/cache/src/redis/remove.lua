-- Takes records off the books once they are gone, and first deletes them if asked to. It follows
-- books.lua.
local delete = ARGV[2] == '1'

local struck = 0
for i = 3, #ARGV do
  local name = ARGV[i]
  if delete then redis.call('DEL', prefix .. name) end
  if redis.call('EXISTS', prefix .. name) == 0 then
    held = held - account(name)
    struck = struck + redis.call('HDEL', ledger, name)
    redis.call('ZREM', recent, name)
    redis.call('ZREM', settled, name)
  end
end

-- Books that are not there are not begun. A full server allows this write, as it follows a deletion.
if struck > 0 then redis.call('HSET', ledger, 'held', held) end
