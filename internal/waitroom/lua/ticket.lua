local function save(id, ticket)
  redis.call('HSET', key.tickets, id, cjson.encode(ticket))
end

-- heldUpTo counts the waiting tickets up to a place. The line holds the places after room.head, up to room.tail.
local function heldUpTo(place)
  return place - room.head - redis.call('ZCOUNT', key.gaps, room.head + 1, place)
end

local function positionOf(id, ticket)
  if ticket.place then return heldUpTo(ticket.place) end
  -- Lots stay secret until the opening, or people would join again until they drew a good one.
  if not isOpen() then return nil end
  return heldUpTo(room.tail) + redis.call('ZRANK', key.lobby, id) + 1
end

local function givePlace(id, ticket)
  room.tail = room.tail + 1
  ticket.place = room.tail
  ticket.start = heldUpTo(ticket.place)
  redis.call('XADD', key.line, ticket.place .. '-0', 'ticket', id)
end

-- markEnded replaces a ticket with the reason for its end, which drops its user and its pass.
local function markEnded(id, ticket, reason, call)
  if ticket.user then redis.call('HDEL', key.users, ticket.user) end
  redis.call('ZREM', key.seen, id)
  redis.call('ZADD', key.ended, now, id)
  local ended = {state = 'ENDED', reason = reason, call = call}
  save(id, ended)
  return ended
end

-- finish ends a ticket and gives up its place or its slot.
local function finish(id, ticket, reason, call)
  if ticket.state == 'ADMITTED' then
    redis.call('ZREM', key.inside, id)
    redis.call('HDEL', key.passes, ticket.pass)
    addToJournal(id)
  else
    if ticket.place then
      redis.call('XDEL', key.line, ticket.place .. '-0')
      redis.call('ZADD', key.gaps, ticket.place, ticket.place)
    else
      redis.call('ZREM', key.lobby, id)
    end
    room.waiting = room.waiting - 1
    addToJournal(id, ticket.place)
  end
  countEnded(reason, 1)
  roomChanged = true
  return markEnded(id, ticket, reason, call)
end

-- load reads a ticket as it stands now, whether or not a sweep has come by.
local function load(id)
  local text = id and redis.call('HGET', key.tickets, id)
  if not text then return nil end
  local ticket = cjson.decode(text)
  if ticket.state == 'WAITING' and ticket.number <= room.closedThrough then
    return markEnded(id, ticket, 'CLOSED')
  elseif ticket.state == 'ADMITTED' and ticket.expiresAt <= now then
    return finish(id, ticket, 'EXPIRED')
  end
  return ticket
end

-- show describes a ticket to its holder, and marks it as seen until lease milliseconds from now.
local function show(id, lease)
  local ticket = load(id)
  if not ticket then return {refusal = 'NO_TICKET'} end
  local view = {ticket = id, state = ticket.state, reason = ticket.reason, cursor = journalEnd(), roomState = roomState()}
  if ticket.state == 'WAITING' then
    redis.call('ZADD', key.seen, 'GT', now + lease, id)
    view.position, view.place, view.start = positionOf(id, ticket), ticket.place, ticket.start
  elseif ticket.state == 'ADMITTED' then
    -- The holder has the pass now and is busy at the checkout, so silence no longer counts.
    redis.call('ZREM', key.seen, id)
    view.pass, view.expiresAt, view.redirectUrl = ticket.pass, ticket.expiresAt, room.settings.redirectUrl
  end
  return view
end
