
// The visit: one record that all of a browser's tabs share for a room. It is kept in IndexedDB, the only
// store that tabs can change atomically on plain http too. Times are those of Date.now().

function newVisit() {
  return {
    joinKey: randomId(), // saved before the join is sent, so that every try gets the same ticket
    joinSent: false, // so the API may hold a ticket for joinKey, even if no answer has come
    ticket: null, // as the API last described it
    linkedTicket: null, // the id from a #ticket= link, until it has been checked
    leaving: false, // the buyer asked to leave, and the API has not yet agreed
    ending: null, // why there is no ticket: a ticket's reason, or another key of ENDINGS in view.js
    status: null, // the room's status, read after an ending
    notice: null, // RESTARTED or RESCHEDULED
    confirmedAt: 0,
    confirmedUntil: 0, // after this the ticket is not shown
    connection: null, // the id of the one connection that may write here
    reconnectAt: 0, // when any tab may replace that connection
    failures: 0,
    errorCode: null, // of the last request, if it failed
  };
}

// This tab's copy.
let visit = history.state ?? { ...newVisit(), ticket: ticketInLocalStorage() };
let databaseWorks = true;
const otherTabs = new BroadcastChannel(roomUrl);

// A buyer who was waiting while shelfrank was upgraded has their ticket here.
function ticketInLocalStorage() {
  try {
    const id = localStorage.getItem(`shelfrank.ticket.${roomName}`);
    return id && { ticket: id };
  } catch {
    return null;
  }
}

function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

// The database is opened each time, because Safari drops the connections of a page in the background.
async function changeInDatabase(apply) {
  const opening = indexedDB.open("shelfrank");
  opening.onupgradeneeded = () => opening.result.createObjectStore("visits");
  const database = await resultOf(opening);
  const transaction = database.transaction("visits", "readwrite");
  database.close(); // once the transaction is done
  const visits = transaction.objectStore("visits");
  if (apply((await resultOf(visits.get(roomUrl))) ?? visit)) visits.put(visit, roomUrl);
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = reject;
  });
}

// Reads the visit, and saves the fields that change(visit) returns, if any. No other tab can write in between.
async function updateVisit(change = () => null) {
  let fields;
  const apply = (current) => {
    fields = change(current);
    visit = { ...current, ...fields };
    return fields;
  };
  if (databaseWorks) await changeInDatabase(apply).catch(() => (databaseWorks = false));
  // If storage is blocked or full the tab is on its own, and its history carries the visit through a reload.
  if (!databaseWorks && apply(visit)) history.replaceState(visit, "");
  if (databaseWorks && fields) otherTabs.postMessage({});
  dispatchEvent(new Event("visitchange"));
}
