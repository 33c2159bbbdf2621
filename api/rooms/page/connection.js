
// The browser's one connection. It joins or polls, and then reads the stream. Each answer moves
// visit.reconnectAt ahead. When that time comes, because the connection failed, hung or lost its
// tab, the first tab to notice starts a new one.

const REQUEST_TIMEOUT_MS = 10_000;
const POLL_VALID_MS = 15_000; // longer than the longest pause between two polls
const STATUS_INTERVAL_MS = 15_000;
// The API remembers an ended ticket for 10 minutes. One that vanishes sooner was lost by Redis.
const REMEMBERED_MS = 9 * 60_000;

let ownConnection = null; // { id, controller }, if this tab has one

// Spreads a delay, so that a crowd does not come back all at once.
const jitter = (ms) => ms * (0.5 + Math.random());

function retryLater({ failures }, atLeastMs) {
  const delay = Math.max(jitter(1000 * Math.min(2 ** failures, 8)), atLeastMs || 0);
  return { failures: failures + 1, reconnectAt: Date.now() + delay };
}

// The fields to save when the visit's ticket has ended, or it cannot have one.
function ended(reason, current) {
  if (current.leaving) reason = "LEFT";
  if (reason === "LOST") return { ...newVisit(), notice: "RESTARTED" };
  return { ...newVisit(), ending: reason === "DELETED" ? "CLOSED" : reason, confirmedAt: Date.now() };
}

// The fields to save when the API has described the visit's ticket.
function confirmed(ticket, current, validMs) {
  if (ticket.state === "ENDED") return ended(ticket.reason, current);
  const rescheduled = current.ticket?.state && ticket.opensAt && ticket.opensAt !== current.ticket.opensAt;
  const notice = rescheduled ? "RESCHEDULED" : current.notice;
  return { ticket, notice, ending: null, errorCode: null, confirmedAt: Date.now(), confirmedUntil: Date.now() + validMs };
}

// The fields to save when a request has failed.
function failed(error, current) {
  switch (error.code) {
    case "TICKET_NOT_FOUND":
      if (!current.ticket.state) return newVisit(); // it came from localStorage, and is of an earlier sale
      if (current.ticket.state === "ADMITTED") return ended("FINISHED", current);
      return ended(Date.now() - current.confirmedAt < REMEMBERED_MS ? "LOST" : "SILENT", current);
    case "ROOM_NOT_FOUND":
      return { ...ended("CLOSED", current), status: { closed: true }, reconnectAt: Date.now() + jitter(STATUS_INTERVAL_MS) };
    case "ROOM_CLOSED":
      return ended("CLOSED", current);
    case "USER_REQUIRED":
      return ended(current.notice === "RESTARTED" ? "RESTARTED" : "USER_REQUIRED", current);
    default:
      return { ...retryLater(current, error.retryAfterMs), errorCode: error.code || "UNREACHABLE", confirmedUntil: 0 };
  }
}

// Lower is better. A ticket from before the opening has no position yet.
function rank(ticket) {
  if (!ticket || ticket.state === "ENDED") return Infinity;
  return ticket.state === "ADMITTED" ? 0 : (ticket.position ?? Number.MAX_SAFE_INTEGER);
}

// The fields to save once a link has been checked. Its ticket replaces only a worse one.
async function checkLink({ linkedTicket, ticket, ending, joinSent }, signal) {
  const find = (id) =>
    request("GET", `/tickets/${id}`, signal).catch((error) => {
      if (error.code !== "TICKET_NOT_FOUND") throw error;
    });
  const linked = await find(linkedTicket);
  const held = ticket && (await find(ticket.ticket));
  if (rank(linked) < rank(held)) return { ...newVisit(), ticket: linked, confirmedAt: Date.now() };
  if (ticket || ending || joinSent) return { linkedTicket: null, reconnectAt: 0 };
  return ended(linked?.reason ?? "BAD_LINK", {});
}

async function followTicket(start, signal, save) {
  if (!start.ticket) await save(() => ({ joinSent: true }));
  const ticket = start.ticket
    ? await request(start.leaving ? "DELETE" : "GET", `/tickets/${start.ticket.ticket}`, signal)
    : await request("POST", "/tickets", signal, { "Idempotency-Key": start.joinKey });
  await save((current) => ({ reconnectAt: Date.now() + REQUEST_TIMEOUT_MS, ...confirmed(ticket, current, POLL_VALID_MS) }));
  try {
    for await (const message of streamTicket(ticket.ticket, signal)) {
      const silenceMs = 2 * message.heartbeatMs + 1000;
      await save((current) => {
        // This counts as silence: the grace period may be running, and another replica may reach Redis.
        if (!message.confirmed) return { confirmedUntil: 0 };
        return { failures: 0, reconnectAt: Date.now() + silenceMs, ...confirmed(message.ticket ?? current.ticket, current, silenceMs) };
      });
    }
  } catch {
    // The next poll finds out whether more than the stream is broken. Polls alone keep the place too.
  }
  await save(retryLater);
}

async function connect(id, start) {
  const controller = new AbortController();
  const { signal } = controller;
  ownConnection = { id, controller };
  // A connection that has been replaced must not overwrite what its successor saved.
  const save = (change) => updateVisit((current) => (current.connection === id ? change(current) : null));
  try {
    if (start.linkedTicket) {
      const fields = await checkLink(start, signal);
      await save(() => fields);
    } else if (start.ending) {
      const status = await request("GET", "/status", signal);
      await save(() => ({ status, errorCode: null, reconnectAt: Date.now() + jitter(STATUS_INTERVAL_MS) }));
    } else {
      await followTicket(start, signal, save);
    }
  } catch (error) {
    if (!signal.aborted) await save((current) => failed(error, current));
  }
}

// Closes this tab's connection if it has been replaced, and starts one if that is due.
async function maintainConnection() {
  if (ownConnection?.id !== visit.connection) ownConnection?.controller.abort();
  // A hidden tab need not read the room's status, but it must keep a linked ticket from ending.
  const canRest = (current) => document.hidden && current.ending && !current.linkedTicket;
  const isDue = (current) => Date.now() >= current.reconnectAt && !canRest(current);
  if (!isDue(visit)) return;
  const id = randomId();
  await updateVisit((current) => (isDue(current) ? { connection: id, reconnectAt: Date.now() + REQUEST_TIMEOUT_MS } : null));
  if (visit.connection === id) await connect(id, visit);
}
