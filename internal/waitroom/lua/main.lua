-- The entry point. ARGV holds the name of a function in calls.lua, and its arguments as JSON.

-- A Redis that is short of memory may evict single keys. A line with a part missing counts as lost.
local function isIntact()
  local inside = redis.call('ZCARD', key.inside)
  return redis.call('XLEN', key.line) + redis.call('ZCARD', key.lobby) == room.waiting
    and redis.call('HLEN', key.passes) == inside
    and redis.call('HLEN', key.tickets) >= math.max(room.waiting + inside, redis.call('ZCARD', key.seen))
end

if room and not room.deleted and not isIntact() then
  redis.call('UNLINK', unpack(KEYS))
  room = nil
end
if ARGV[1] ~= 'configure' then
  if not room then return cjson.encode({refusal = 'NOT_IN_REDIS'}) end
  if room.deleted then return cjson.encode({refusal = 'NO_ROOM'}) end
end
local answer = calls[ARGV[1]](cjson.decode(ARGV[2]))
if roomChanged then redis.call('SET', key.room, cjson.encode(room)) end
return cjson.encode(answer)
