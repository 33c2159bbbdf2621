-- The client sends a call again when its answer is lost, so each must be harmless when repeated.
local calls = {}

local TOMBSTONE_KEPT = 7 * 24 * 3600

function calls.configure(args)
  if room and room.version >= args.version then return {} end
  if args.deleted or not room or room.created ~= args.created then
    redis.call('UNLINK', unpack(KEYS))
    if args.deleted then
      -- The version stays behind, so that a replica with older settings cannot bring the room back.
      redis.call('SET', key.room, cjson.encode({version = args.version, deleted = true}), 'EX', TOMBSTONE_KEPT)
      return {}
    end
    room = {
      created = args.created, head = 0, tail = 0, lastLot = 0, closedThrough = 0,
      joined = 0, waiting = 0, admitted = 0, ended = {}, advancedAt = now, listeningSince = now,
    }
    addToJournal()
  elseif args.settings.graceSeconds < room.settings.graceSeconds then
    -- Open streams report at the old, slower pace until their replicas learn of the new one.
    room.listeningSince = now
  end
  room.version, room.settings, room.opensAt = args.version, args.settings, args.opensAt
  if room.settings.closed and room.waiting > 0 then
    -- One mark ends the whole line; load applies it to each ticket when that is next read.
    countEnded('CLOSED', room.waiting)
    room.closedThrough, room.head, room.waiting = room.joined, room.tail, 0
    redis.call('UNLINK', key.line, key.gaps, key.lobby)
    addToJournal()
  end
  advance()
  return {}
end

local function ticketOfUser(user)
  local id = user and redis.call('HGET', key.users, user)
  return id, load(id)
end

function calls.join(args)
  if load(args.ticket) then return show(args.ticket, 0) end
  local heldId, held = ticketOfUser(args.user)
  if held and held.state ~= 'ENDED' then return show(heldId, 0) end
  if room.settings.closed then return {refusal = 'CLOSED'} end
  if room.settings.requireUser and not args.user then return {refusal = 'USER_REQUIRED'} end
  if room.waiting >= room.settings.maxWaiting then return {refusal = 'FULL'} end

  room.joined, room.waiting = room.joined + 1, room.waiting + 1
  local ticket = {state = 'WAITING', number = room.joined, user = args.user, pass = args.pass}
  if not isOpen() then
    redis.call('ZADD', key.lobby, room.lastLot + args.lot, args.ticket)
  elseif redis.call('EXISTS', key.lobby) == 1 then
    -- The lots are still being drawn, and a latecomer stands behind them all.
    room.lastLot = room.lastLot + 1
    redis.call('ZADD', key.lobby, room.lastLot, args.ticket)
  else
    givePlace(args.ticket, ticket)
  end
  save(args.ticket, ticket)
  redis.call('ZADD', key.seen, now, args.ticket)
  if args.user then redis.call('HSET', key.users, args.user, args.ticket) end
  advance()
  return show(args.ticket, 0)
end

function calls.show(args)
  return show(args.ticket, args.lease)
end

-- finish ends a ticket. byThisCall is true only for the call that ended it, and for repeats of that call.
function calls.finish(args)
  local ticket = load(args.ticket)
  if not ticket then return {refusal = 'NO_TICKET'} end
  if ticket.state ~= 'ENDED' then
    local reason = args.reason or (ticket.state == 'ADMITTED' and 'FINISHED' or 'LEFT')
    ticket = finish(args.ticket, ticket, reason, args.call)
    advance()
  end
  return {reason = ticket.reason, byThisCall = ticket.call == args.call}
end

function calls.findPass(args)
  local id = redis.call('HGET', key.passes, args.pass)
  local ticket = load(id)
  if not ticket or ticket.state ~= 'ADMITTED' then return {} end
  redis.call('ZREM', key.seen, id)
  return {ticket = id, user = ticket.user}
end

function calls.findUser(args)
  return {ticket = redis.call('HGET', key.users, args.user) or nil}
end

function calls.describe()
  return {
    settings = room.settings,
    statistics = {
      waiting = room.waiting, inside = redis.call('ZCOUNT', key.inside, now + 1, '+inf'),
      joined = room.joined, admitted = room.admitted, ended = room.ended, admittedPerSecond = roomState().rate,
    },
  }
end

function calls.advance()
  local due = advance()
  local answer = calls.describe()
  answer.due = due
  return answer
end

-- follow returns the journal after a cursor. A cursor that is not in the journal was trimmed
-- away or belongs to a line that Redis lost, and the reader must start afresh.
function calls.follow(args)
  local entries = redis.call('XRANGE', key.journal, args.cursor, '+', 'COUNT', args.count + 1)
  if #entries == 0 or entries[1][1] ~= args.cursor then
    return {restartAt = journalEnd(), roomState = roomState()}
  end
  local changes = {}
  for i = 2, #entries do
    changes[i - 1] = {cursor = entries[i][1], ticket = entries[i][2][2], place = tonumber(entries[i][2][4])}
  end
  return {changes = changes[1] and changes, roomState = roomState()}
end

-- renew marks tickets with open streams as seen, and returns those that are not waiting.
function calls.renew(args)
  local renewals, missing = {}, {}
  for i, seen in ipairs(redis.call('ZMSCORE', key.seen, unpack(args.tickets))) do
    if seen then
      renewals[#renewals + 1] = now + args.lease
      renewals[#renewals + 1] = args.tickets[i]
    else
      missing[#missing + 1] = args.tickets[i]
    end
  end
  if renewals[1] then redis.call('ZADD', key.seen, 'XX', 'GT', unpack(renewals)) end
  return {missing = missing[1] and missing}
end
