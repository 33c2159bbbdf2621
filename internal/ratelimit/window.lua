#!lua
-- Decides one batch of claims.
--   KEYS: the replica's receipt, then one log for each claim.
--   ARGV: the batch's sequence number, and the claims, packed: wanted, limit, window (ms), grain (us).
-- Returns for each claim the room there was, and the microseconds until there is more.
--
-- A log is a list of (time, requests before this entry, requests up to its end),
-- so its two ends give the count, however long it is.
local CLAIM, ENTRY = '<I4I4I4I4', '<ddd'
local call, pack, unpack = redis.call, struct.pack, struct.unpack

-- The client sends a batch again when an answer is lost. It gets the first answer.
local sequence = tonumber(ARGV[1])
local receipt = call('GET', KEYS[1])
if receipt then
  local _, seen = cmsgpack.unpack_one(receipt)
  if seen == sequence then
    return (select(2, cmsgpack.unpack(receipt)))
  elseif seen > sequence then
    return redis.error_reply('ERR the batch was given up')
  end
end

local clock = call('TIME')
local now = clock[1] * 1000000 + clock[2]
local logs, claims, answers = KEYS, ARGV[2], {}

for i = 1, #logs - 1 do
  local log = logs[i + 1]
  local wanted, limit, windowMs, grain = unpack(CLAIM, claims, 16 * i - 15)
  local window = windowMs * 1000

  local oldest, base, newest, before, total = now, 0, nil, 0, 0
  local head = call('LINDEX', log, '0')
  while head do
    local at, start = unpack(ENTRY, head)
    if at > now - window then
      oldest, base = at, start
      newest, before, total = unpack(ENTRY, call('LINDEX', log, '-1'))
      break
    end
    call('LPOP', log)
    head = call('LINDEX', log, '0')
  end

  local room = limit - (total - base)
  if room > 0 then
    local count = total + (wanted < room and wanted or room)
    -- A clock that steps back must not put the log out of order.
    local at = newest and newest > now and newest or now
    if newest and at - at % grain == newest - newest % grain then
      call('LSET', log, '-1', pack(ENTRY, at, before, count))
      if before == base then oldest = at end
    else
      call('RPUSH', log, pack(ENTRY, at, total, count))
    end
    -- One expiry serves all requests of a quarter window.
    local quarter = window / 4
    if not newest or at - at % quarter ~= newest - newest % quarter then
      call('PEXPIRE', log, math.ceil((at - now + window + quarter) / 1000) + 1)
    end
  end
  answers[2 * i - 1], answers[2 * i] = room, oldest + window - now
end

call('SET', KEYS[1], cmsgpack.pack(sequence, answers), 'EX', '10')
return answers
