
// What the page shows. It depends only on the visit and the time.

const ENDINGS = {
  SILENT: ["You lost your place", "This page was closed or offline for too long."],
  RESTARTED: ["You lost your place", "The line had to be restarted. We are sorry."],
  EXPIRED: ["Your time ran out", "Your turn has passed to the next person."],
  LEFT: ["You left the line", ""],
  CLOSED: ["The line is open again", "Everybody needs a new place."],
  USER_REQUIRED: ["Join through the shop", ""],
  BAD_LINK: ["This link holds no place", "It is incomplete or too old."],
  FINISHED: ["Your visit is over", "Thank you."],
};

let openedAt = Date.now();
const element = (id) => document.getElementById(id);

function formatWait({ waitSeconds, paused }) {
  if (paused) return "Paused";
  if (waitSeconds === null) return "Not yet known";
  if (waitSeconds < 60) return "Under a minute";
  const minutes = Math.round(waitSeconds / 60);
  return minutes < 90 ? `About ${minutes} min` : `About ${Math.round(minutes / 60)} hours`;
}

function formatTime(time) {
  const fields = { year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" };
  return new Date(time).toLocaleString([], fields);
}

function waitingView({ ticket, notice }) {
  const view = { buttons: ["leave"], notice: "" };
  if (notice === "RESTARTED") view.notice = "You lost your earlier place because the line had to be restarted. This is your new one.";
  if (notice === "RESCHEDULED" && ticket.opensAt) view.notice = "The opening time has changed.";
  const opening = ticket.opensAt ? `The line opens ${formatTime(ticket.opensAt)}. ` : "";
  if (ticket.position === null) {
    return { ...view, headline: "You are early", detail: `${opening}Everybody here by then gets a random place. Keep this page open.` };
  }
  const advice = ticket.paused ? "The line is paused, and you keep your place." : "Refreshing does not lose your place.";
  return { ...view, headline: "You are in line", detail: `${opening}Keep this page open. ${advice}`, place: ticket };
}

function admittedView({ pass, redirectUrl }) {
  if (!redirectUrl) return { headline: "It is your turn", detail: `Your pass is ${pass}` };
  return { headline: "It is your turn", detail: "Taking you to the shop…", buttons: ["continue"], redirectUrl };
}

function endedView({ ending, status, errorCode }) {
  const shopUrl = status?.shopUrl ?? document.referrer;
  const toShop = shopUrl ? ["shop"] : [];
  const notice = errorCode ? "There is no connection. Trying again…" : "";
  if (status?.closed ?? ending === "CLOSED") {
    return { headline: "The line has closed", detail: "This page will tell you if it opens again.", buttons: toShop, shopUrl, notice };
  }
  const [headline, detail] = ENDINGS[ending] ?? ENDINGS.FINISHED;
  if (!status?.requireUser) return { headline, detail, buttons: status ? ["join", ...toShop] : [], shopUrl, notice };
  return { headline, detail: `${detail} Go back to the shop and sign in to get a place.`.trim(), buttons: toShop, shopUrl, notice };
}

function viewOf(visit) {
  const { ticket, errorCode } = visit;
  if (visit.leaving) return { headline: "Leaving the line…" };
  // What was saved before this page opened may be out of date, however recent it is.
  const fresh = visit.confirmedAt >= openedAt;
  if (ticket && fresh && Date.now() < visit.confirmedUntil) return ticket.state === "WAITING" ? waitingView(visit) : admittedView(ticket);
  if (ticket && (fresh || errorCode)) return { headline: "Reconnecting…", detail: "Your place cannot be confirmed right now. Keep this page open." };
  if (visit.ending && !visit.linkedTicket) return endedView(visit);
  if (errorCode === "ROOM_FULL") return { headline: "The line is full", detail: "Keep this page open. It joins for you once there is room." };
  return { headline: "Finding your place…", detail: errorCode ? "It is very busy, or there is no connection. Trying again…" : "" };
}

// Screen readers repeat a live region whenever it is written, even with the same words.
function write(id, text = "") {
  if (element(id).textContent !== text) element(id).textContent = text;
}

let announced = {};

// Announces the place at each tenth of the way. In between, text that is out of date is removed, which is silent.
function announce(ticket) {
  const text = ticket && `Position ${ticket.position.toLocaleString()}. Expected wait: ${formatWait(ticket)}.`;
  const step = ticket && Math.floor(ticket.progressPercent / 10);
  if (step !== announced.step) write("announcement", text);
  else if (text !== announced.text) write("announcement", "");
  announced = { text, step };
}

function render({ headline, detail, notice, place, buttons = [], shopUrl = "", redirectUrl = "" }) {
  const focused = document.activeElement;
  write("headline", headline);
  write("detail", detail);
  write("notice", notice);
  write("position", place?.position.toLocaleString());
  write("wait", place && formatWait(place));
  element("progress").value = place?.progressPercent ?? 0;
  element("place").hidden = !place;
  announce(place);
  const title = place ? `Position ${place.position.toLocaleString()} in line` : headline;
  if (document.title !== title) document.title = title;

  element("shop").href = shopUrl;
  element("continue").href = redirectUrl;
  for (const id of ["continue", "join", "shop", "leave"]) element(id).hidden = !buttons.includes(id);
  if (!buttons.includes("leave")) element("leave-dialog").close();
  if (focused?.hidden) element("headline").focus();
}
