// The requests that the page makes. page.go joins the scripts of this folder into one, in the order
// api, store, connection, view, main.

const roomName = document.querySelector("main").dataset.room;
// Built from the page's own path, because a proxy may serve shelfrank under a prefix.
const roomUrl = location.origin + location.pathname.replace(/rooms\/[^/]+\/?$/, `api/v1/rooms/${roomName}`);

// Returns the data of an answer. An error has a code only if shelfrank itself refused the request.
async function request(method, path, signal, headers) {
  const response = await fetch(roomUrl + path, { method, headers, signal, cache: "no-store" });
  const { meta, data } = await response.json();
  if (response.ok) return data;
  const retryAfterMs = 1000 * Number(response.headers.get("Retry-After"));
  throw Object.assign(new Error(meta.message), { code: meta.errorCode, retryAfterMs });
}

// Yields each message of a ticket's stream. EventSource would hide the heartbeats, and without them
// a dead stream looks like a line that is not moving.
async function* streamTicket(id, signal) {
  const response = await fetch(`${roomUrl}/tickets/${id}/events`, { signal, cache: "no-store" });
  if (!response.ok) return;
  const heartbeatMs = 1000 * (Number(response.headers.get("Heartbeat-Seconds")) || 15);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const messages = (unread + chunk.value).split("\n\n");
    unread = messages.pop();
    for (const message of messages) {
      const data = message.match(/^data: (.*)/m)?.[1];
      yield { ticket: data && JSON.parse(data), confirmed: message !== ": unconfirmed", heartbeatMs };
    }
  }
}

// crypto.randomUUID is missing on plain http.
function randomId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
