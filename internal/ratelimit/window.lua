#!lua
-- Decides one batch of claims.
--   KEYS: the replica's receipt, then one log for each claim.
--   ARGV: the batch's sequence number, then for each claim: wanted, limit, window (ms), grain (us).
-- Returns for each claim the room there was, and the microseconds until there is more.
--
-- A log is a list of (time, requests before this entry, requests up to its end),
-- so its two ends give the count, however long it is.
local ENTRY = '<ddd'

-- The client sends a batch again when an answer is lost. It gets the first answer.
local sequence = tonumber(ARGV[1])
local receipt = redis.call('GET', KEYS[1])
if receipt then
  local _, seen = cmsgpack.unpack_one(receipt)
  if seen == sequence then
    return (select(2, cmsgpack.unpack(receipt)))
  elseif seen > sequence then
    return redis.error_reply('ERR the batch was given up')
  end
end

local clock = redis.call('TIME')
local now = clock[1] * 1000000 + clock[2]
local answers = {}

for i = 1, #KEYS - 1 do
  local log, windowMs = KEYS[i + 1], ARGV[4 * i]
  local wanted, limit, window, grain = tonumber(ARGV[4 * i - 2]), tonumber(ARGV[4 * i - 1]), windowMs * 1000, tonumber(ARGV[4 * i + 1])

  local oldest, base, newest, before, total = now, 0, nil, 0, 0
  local head = redis.call('LINDEX', log, '0')
  while head and struct.unpack(ENTRY, head) <= now - window do
    redis.call('LPOP', log)
    head = redis.call('LINDEX', log, '0')
  end
  if head then
    oldest, base = struct.unpack(ENTRY, head)
    newest, before, total = struct.unpack(ENTRY, redis.call('LINDEX', log, '-1'))
  end

  local room = limit - (total - base)
  local granted = math.min(wanted, room)
  if granted > 0 then
    -- A clock that steps back must not put the log out of order.
    local at = math.max(now, newest or now)
    if newest and math.floor(at / grain) == math.floor(newest / grain) then
      redis.call('LSET', log, '-1', struct.pack(ENTRY, at, before, total + granted))
      if before == base then oldest = at end
    else
      redis.call('RPUSH', log, struct.pack(ENTRY, at, total, total + granted))
    end
    redis.call('PEXPIRE', log, windowMs + 1)
  end
  answers[2 * i - 1], answers[2 * i] = room, oldest + window - now
end

redis.call('SET', KEYS[1], cmsgpack.pack(sequence, answers), 'EX', '10')
return answers
