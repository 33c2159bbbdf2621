// The one record of whether shelfrank answers, and of what the tab's key may do. A heartbeat keeps both true.
import { request } from "./api.js";
import { announce } from "./message.js";
import { redraw } from "./redraw.js";

// Together these bound how long a dead connection goes unnoticed.
const pauseSeconds = 3;
const timeoutSeconds = 5;

const storageName = "shelfrank.key";

export const connection = {
  /** "connecting", "up" or "down". */
  state: "connecting",
  /** The name and scope of the key, once shelfrank has confirmed it. */
  holder: {},
  /** Set while shelfrank answers but cannot check the key. The page then asks as if it had none. */
  keyUnchecked: false,
};

export const storedKey = () => sessionStorage.getItem(storageName);

export const can = (scope) => connection.holder.scope === scope || connection.holder.scope === "admin";

/** Calls the API with the key, if that is confirmed. */
export const call = (path, parameters = {}, options = {}) =>
  request(path, parameters, { key: connection.holder.scope && storedKey(), ...options });

/** Takes a key with its confirmed holder, or without them forgets the key. */
export function setKey(key, holder = {}) {
  if (key) sessionStorage.setItem(storageName, key);
  else sessionStorage.removeItem(storageName);
  Object.assign(connection, { holder, keyUnchecked: false });
  redraw();
}

function noteFailure(failure) {
  connection.state = failure.status === 0 ? "down" : "up";
  if (failure.status === 503) Object.assign(connection, { holder: {}, keyUnchecked: true });
  if (failure.status === 401 && storedKey()) {
    setKey(null);
    announce(`${failure.message} This tab has forgotten it.`);
  }
}

async function beat() {
  const key = storedKey();
  const answer = await request("key", {}, { key, timeoutSeconds }).catch((failure) => failure);
  if (key === storedKey()) { // or else the answer is about a key that has been replaced
    if (answer instanceof Error) noteFailure(answer);
    else Object.assign(connection, { state: "up", holder: answer, keyUnchecked: false });
  }
  redraw();
  setTimeout(() => (document.hidden ? document.addEventListener("visibilitychange", beat, { once: true }) : beat()), pauseSeconds * 1000);
}

/** Resolves when the first heartbeat has ended, and so a stored key has had its chance to be confirmed. */
export const firstBeat = beat();
