local ENDED_KEPT = 10 * 60 * 1000
-- With no call for this long, Redis or every replica was away.
local OUTAGE = 5000
-- The rate is measured over a minute, but over no fewer and no more admissions than these.
local RATE_WINDOW, RATE_FEWEST, RATE_MOST = 60000, 10, 5000
-- Admissions this soon after a line begins to move fill empty slots, and say nothing of its pace.
local FIRST_RUSH = 250

-- sweep ends what is overdue and reports whether more is left.
local function sweep()
  local grace = room.settings.graceSeconds * 1000
  -- Nobody could poll during an outage, so everybody gets a whole grace period after it.
  if now - room.advancedAt > OUTAGE then room.listeningSince = now end
  room.advancedAt = now

  local expired = overdue(key.inside, now)
  for _, id in ipairs(expired) do load(id) end

  local silent = now - room.listeningSince >= grace and overdue(key.seen, now - grace) or {}
  for _, id in ipairs(silent) do
    local ticket = load(id)
    if ticket.state ~= 'ENDED' then finish(id, ticket, 'SILENT') end
  end

  local old = overdue(key.ended, now - ENDED_KEPT)
  if #old > 0 then
    redis.call('HDEL', key.tickets, unpack(old))
    redis.call('ZREM', key.ended, unpack(old))
  end
  return math.max(#expired, #silent, #old) == BATCH
end

-- drawLots moves tickets from the lobby into the line and reports whether more are left.
local function drawLots()
  if not isOpen() then return false end
  local drawn = redis.call('ZPOPMIN', key.lobby, BATCH)
  if #drawn == 0 then return false end
  for i = 1, #drawn, 2 do
    local ticket = load(drawn[i])
    givePlace(drawn[i], ticket)
    save(drawn[i], ticket)
  end
  room.lastLot = room.lastLot + 1
  if redis.call('EXISTS', key.lobby) == 1 then return true end
  addToJournal()
  return false
end

-- The pace is a sliding window: so many admissions in any span of so many milliseconds.
local function paceWindow()
  local rate = room.settings.admitPerSecond
  if not rate then return math.huge, 0 end
  return math.ceil(rate), math.ceil(1000 * math.ceil(rate) / rate)
end

-- admissionTime is when the nth last admission happened, counting from 1.
local function admissionTime(nth)
  return tonumber(redis.call('ZRANGE', key.admissions, nth - 1, nth - 1, 'REV', 'WITHSCORES')[2])
end

local function admissionsAfter(time)
  return redis.call('ZCOUNT', key.admissions, time + 1, '+inf')
end

-- admit lets in whom capacity and pace allow. It returns the milliseconds until
-- it could let in more, unless that depends on a slot coming free.
local function admit()
  if not isAdmitting() then return nil end
  local free = room.settings.capacity - redis.call('ZCARD', key.inside)
  local wanted = math.min(free, room.waiting)
  if wanted <= 0 then return nil end
  local quota, span = paceWindow()
  local allowed = quota - admissionsAfter(now - span)
  if allowed <= 0 then return admissionTime(quota) + span - now end

  local entries = redis.call('XRANGE', key.line, '-', '+', 'COUNT', math.min(wanted, allowed, BATCH))
  for _, entry in ipairs(entries) do
    local id = entry[2][2]
    local ticket = load(id)
    room.head, room.waiting, room.admitted = ticket.place, room.waiting - 1, room.admitted + 1
    ticket.state, ticket.expiresAt = 'ADMITTED', now + room.settings.passSeconds * 1000
    save(id, ticket)
    redis.call('HSET', key.passes, ticket.pass, id)
    redis.call('ZADD', key.inside, ticket.expiresAt, id)
    redis.call('ZADD', key.admissions, now, room.admitted)
    addToJournal(id, ticket.place)
  end
  redis.call('XTRIM', key.line, 'MINID', room.head + 1)

  local stale = redis.call('ZCOUNT', key.admissions, '-inf', now - span)
  local spare = math.min(stale, redis.call('ZCARD', key.admissions) - RATE_MOST - 1, 2 * BATCH)
  if spare > 0 then redis.call('ZREMRANGEBYRANK', key.admissions, 0, spare - 1) end
  return #entries < wanted and 0 or nil
end

-- dropGaps forgets gaps that the head of the line has passed.
local function dropGaps()
  local passed = overdue(key.gaps, room.head)
  if #passed > 0 then redis.call('ZREM', key.gaps, unpack(passed)) end
end

-- measureRate gives admissions a second, over a time in which people were waiting throughout.
local function measureRate()
  if room.waiting == 0 or not isAdmitting() then
    room.movingSince = nil
    return nil
  end
  room.movingSince = room.movingSince or now
  local count = math.min(admissionsAfter(room.movingSince + FIRST_RUSH),
    math.max(admissionsAfter(now - RATE_WINDOW), RATE_FEWEST), RATE_MOST)
  if count == 0 then return nil end
  local from = math.max(admissionTime(count + 1) or 0, room.movingSince)
  -- The time since the last admission counts only once the next one is overdue.
  local elapsed = math.max(admissionTime(1) - from, (now - from) * count / (count + 1), 1)
  return math.min(1000 * count / elapsed, room.settings.admitPerSecond or math.huge)
end

-- advance moves the room on by one bounded step. It returns the milliseconds until
-- the next step has work, if that is known.
local function advance()
  local unswept = sweep()
  local undrawn = drawLots()
  local due = admit()
  dropGaps()
  room.rate = measureRate()
  roomChanged = true
  return (unswept or undrawn) and 0 or due
end
