-- The files of this folder are joined into one script; see script.go.

local key = {
  room = KEYS[1],       -- JSON: a copy of the settings, and the counters
  line = KEYS[2],       -- stream: the waiting tickets; an entry's id is its place
  gaps = KEYS[3],       -- sorted set: places in the line whose holders have left
  lobby = KEYS[4],      -- sorted set: tickets that have no place yet, by their random lot
  tickets = KEYS[5],    -- hash: ticket -> JSON
  users = KEYS[6],      -- hash: user -> ticket
  passes = KEYS[7],     -- hash: pass -> ticket
  inside = KEYS[8],     -- sorted set: admitted tickets, by the expiry of their passes
  seen = KEYS[9],       -- sorted set: tickets to which the grace period applies, by when they were last seen
  ended = KEYS[10],     -- sorted set: ended tickets, by the time at which they ended
  admissions = KEYS[11],-- sorted set: recent admissions, by time
  journal = KEYS[12],   -- stream: what happened to the line, for the replicas that hold streams open
}

-- No loop handles more tickets in one call, so a long line never holds up Redis.
local BATCH = 200
local JOURNAL_LENGTH = 20000

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local stored = redis.call('GET', key.room)
local room = stored and cjson.decode(stored)
local roomChanged = false

local function isOpen()
  return now >= room.opensAt
end

local function isAdmitting()
  return isOpen() and not room.settings.paused and not room.settings.closed
end

-- addToJournal records that a ticket was admitted or ended. No ticket means that any place may have changed.
local function addToJournal(id, place)
  redis.call('XADD', key.journal, 'MAXLEN', '~', JOURNAL_LENGTH, '*', 'ticket', id or '', 'place', place or 0)
end

local function journalEnd()
  local last = redis.call('XREVRANGE', key.journal, '+', '-', 'COUNT', 1)[1]
  return last and last[1]
end

-- overdue lists a batch of the members whose time is at or before the given one.
local function overdue(set, time)
  return redis.call('ZRANGE', set, '-inf', time, 'BYSCORE', 'LIMIT', 0, BATCH)
end

local function countEnded(reason, count)
  room.ended[reason] = (room.ended[reason] or 0) + count
end

-- roomState is what every waiting ticket is told about the room.
local function roomState()
  return {
    paused = room.settings.paused,
    opensAt = not isOpen() and room.opensAt or nil,
    rate = isAdmitting() and room.rate or nil,
    graceSeconds = room.settings.graceSeconds,
  }
end
