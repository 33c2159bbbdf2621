
// Connects the buyer's actions and the browser's events to the visit.

const DAY_MS = 24 * 3600_000; // no ticket outlives a day of silence
const RECONNECT_NOW = { connection: null, reconnectAt: 0 };

let reconnectTimer;
let redirected = false;
let refreshedAt = Date.now();

// After the device's clock is set back, every saved time lies too far ahead.
function noticeClockChange() {
  const wasSetBack = Date.now() < refreshedAt;
  refreshedAt = Date.now();
  if (!wasSetBack) return;
  openedAt = Date.now();
  updateVisit(() => ({ ...RECONNECT_NOW, confirmedUntil: 0 }));
}

function refresh() {
  noticeClockChange();
  const view = viewOf(visit);
  render(view);
  if (view.redirectUrl && !redirected) location.replace(view.redirectUrl);
  redirected = Boolean(view.redirectUrl);
  maintainConnection();
}

// Opening the page asks for a place, unless the buyer has one or must first be told how it ended.
async function arrive() {
  const linked = location.hash.match(/ticket=(\w+)/)?.[1];
  await updateVisit((current) => {
    const wasTurnedAway = ["CLOSED", "USER_REQUIRED", "BAD_LINK"].includes(current.ending);
    const isOld = current.confirmedAt > 0 && Date.now() - current.confirmedAt > DAY_MS;
    const start = wasTurnedAway || isOld ? newVisit() : current;
    return { ...start, ...RECONNECT_NOW, errorCode: null, linkedTicket: linked ?? start.linkedTicket };
  });
  // A ticket is a secret, so it must not stay in an address that the buyer may share.
  history.replaceState(history.state, "", location.pathname + location.search);
}

await arrive();

addEventListener("visitchange", () => {
  // In a background tab the interval below runs only once a minute, but a single timer is on time.
  clearTimeout(reconnectTimer);
  reconnectTimer = setTimeout(refresh, visit.reconnectAt - Date.now());
  refresh();
});
setInterval(refresh, 1000); // timers stand still while a device sleeps, and this notices the lost time
addEventListener("hashchange", arrive);
addEventListener("online", () => updateVisit(() => RECONNECT_NOW));
// The tab in front takes the connection over, because phones suspend the others.
document.addEventListener("visibilitychange", () => document.hidden || updateVisit(() => RECONNECT_NOW));

// A closing tab has no time to write, so it asks the others to replace its connection.
addEventListener("pagehide", () => otherTabs.postMessage({ closed: ownConnection?.id }));
otherTabs.addEventListener("message", ({ data }) => updateVisit((current) => (data.closed === current.connection ? RECONNECT_NOW : null)));

element("join").addEventListener("click", () => updateVisit((current) => (current.ending ? newVisit() : null)));
element("leave").addEventListener("click", () => element("leave-dialog").showModal());
element("stay").addEventListener("click", () => element("leave-dialog").close());
element("confirm-leave").addEventListener("click", () => {
  element("leave-dialog").close();
  updateVisit((current) => (current.ticket ? { ...RECONNECT_NOW, leaving: true } : null));
});

updateVisit();
