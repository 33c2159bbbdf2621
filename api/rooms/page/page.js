const room = document.querySelector("main").dataset.room;
// Relative, so that the page also works when a proxy serves shelfrank under a path.
const tickets = new URL(`../api/v1/rooms/${room}/tickets`, location.href).href;
const storageKey = `shelfrank.ticket.${room}`;
const element = (id) => document.getElementById(id);

const endings = {
  CLOSED: ["The line has closed", "Nobody else can be let in. Thank you for waiting."],
  DELETED: ["The line has closed", "Nobody else can be let in. Thank you for waiting."],
  EXPIRED: ["Your time ran out", "Your turn has passed to the next person."],
  SILENT: ["You lost your place", "This page was closed or offline for too long."],
  LEFT: ["You left the line", ""],
};
const finished = ["Your visit is over", "Thank you."];

// A shop that joins for its user hands the ticket over as #ticket=...
let ticket = new URLSearchParams(location.hash.slice(1)).get("ticket") ?? recall();
let failures = 0;
let spokenStep;

function recall() {
  try {
    return localStorage.getItem(storageKey);
  } catch {
    return null;
  }
}

function keep(id) {
  ticket = id;
  let fragment = "";
  try {
    localStorage.setItem(storageKey, id);
  } catch {
    // Storage is blocked, so the address must carry the ticket through a refresh.
    fragment = `#ticket=${id}`;
  }
  history.replaceState(null, "", location.pathname + location.search + fragment);
}

// Screen readers repeat a live region whenever it is written, even with the same words.
function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function say(headline, detail, visible = "") {
  write("headline", headline);
  write("detail", detail);
  write("connection", "");
  document.title = headline;
  for (const id of ["standing", "continue", "rejoin"]) element(id).hidden = id !== visible;
}

function spellWait({ waitSeconds, paused }) {
  if (paused) return "Paused";
  if (waitSeconds === null) return "Not yet known";
  if (waitSeconds < 60) return "Under a minute";
  const minutes = Math.round(waitSeconds / 60);
  return minutes < 90 ? `About ${minutes} min` : `About ${Math.round(minutes / 60)} hours`;
}

function showWaiting(state) {
  if (state.opensAt && state.position === null) {
    const opening = new Date(state.opensAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    say("You are early", `The line opens ${opening}. Everybody here by then gets a random place. Keep this page open.`);
    return;
  }
  const advice = state.paused ? "The line is paused, and you keep your place." : "Refreshing does not lose your place.";
  say("You are in line", `Keep this page open. ${advice}`, "standing");
  const position = state.position?.toLocaleString() ?? "…";
  write("position", position);
  write("wait", spellWait(state));
  element("progress").value = state.progressPercent;
  document.title = `Position ${position} in line`;
  const step = Math.floor(state.progressPercent / 10);
  if (step !== spokenStep) write("spoken", `Position ${position}. Expected wait: ${spellWait(state)}.`);
  spokenStep = step;
}

function show(state) {
  if (state.state === "WAITING") {
    showWaiting(state);
  } else if (state.state === "ADMITTED" && state.redirectUrl) {
    say("It is your turn", "Taking you to the shop…", "continue");
    element("continue").href = state.redirectUrl;
    location.replace(state.redirectUrl);
  } else if (state.state === "ADMITTED") {
    say("It is your turn", `Your pass is ${state.pass}`);
  } else if (state.reason === "LOST") {
    ticket = null;
    retry("Finding your place again…");
  } else {
    say(...(endings[state.reason] ?? finished), state.reason === "DELETED" ? "" : "rejoin");
  }
}

function listen() {
  const source = new EventSource(`${tickets}/${ticket}/events`);
  source.addEventListener("queue", (event) => {
    failures = 0;
    const state = JSON.parse(event.data);
    if (state.state === "ENDED" || state.redirectUrl) source.close();
    show(state);
  });
  // An EventSource does not say why it failed. A poll does, and keeps the place while streams are refused.
  source.addEventListener("error", () => {
    source.close();
    retry("");
  });
}

// The delay is random so that a crowd does not come back all at once, and stays well within a usual grace period.
function retry(notice, atLeastSeconds = 0) {
  write("connection", notice);
  const seconds = Math.min(2 ** failures++, 8) * (0.5 + Math.random());
  setTimeout(connect, 1000 * Math.max(seconds, atLeastSeconds));
}

async function connect() {
  let response, body;
  try {
    const request = { method: ticket ? "GET" : "POST", signal: AbortSignal.timeout(15000) };
    response = await fetch(ticket ? `${tickets}/${encodeURIComponent(ticket)}` : tickets, request);
    body = await response.json();
  } catch {
    return retry("Reconnecting…");
  }
  if (response.ok) {
    keep(body.data.ticket);
    show(body.data);
    if (body.data.state !== "ENDED" && !body.data.redirectUrl) listen();
    return;
  }
  const retryAfter = Number(response.headers.get("Retry-After"));
  switch (body.meta?.errorCode) {
    case "TICKET_NOT_FOUND":
      ticket = null;
      return connect();
    case "ROOM_NOT_FOUND":
      return show({ state: "ENDED", reason: "DELETED" });
    case "ROOM_CLOSED":
      return show({ state: "ENDED", reason: "CLOSED" });
    case "USER_REQUIRED":
      return say("Join through the shop", "Go back to the shop and sign in to get a place in this line.");
    case "ROOM_FULL":
      say("The line is full", "Keep this page open. It joins for you once there is room.");
      return retry("", retryAfter);
    default:
      return retry("It is very busy. Trying again…", retryAfter);
  }
}

element("rejoin").addEventListener("click", () => {
  ticket = null;
  say("Finding your place…", "");
  connect();
});

connect();
