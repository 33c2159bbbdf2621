// Who is looking. A change fires "key" on the window.
import { call, storedKey, storeKey } from "./api.js";
import { $, onClick, toast } from "./dom.js";
import { poller } from "./poll.js";

let holder = {};

export const can = (scope) => holder.scope === scope || holder.scope === "admin";

function become(next) {
  holder = next;
  $("key-label").textContent = { read: "Read key", admin: "Admin key" }[holder.scope] ?? "Enter key";
  $("key-title").textContent = holder.name ? `Your key: ${holder.name}` : "Your key";
  $("key-forget").hidden = !storedKey();
  dispatchEvent(new Event("key"));
}

function forget() {
  storeKey(null);
  become({});
}

let afterwards;

export function askForKey(reason = "A read key shows sales figures. An admin key also blocks products and tries other weights.", then) {
  afterwards = then;
  $("key-reason").textContent = reason;
  $("key-error").textContent = $("key").value = "";
  $("key-dialog").showModal();
}

/** Does what needs an admin key, after asking for one if need be. */
export function asAdmin(what, act) {
  if (can("admin")) act();
  else askForKey(`${what} needs an admin key.`, () => can("admin") ? act() : toast(`${what} needs an admin key.`));
}

async function submit(event) {
  event.preventDefault();
  const key = $("key").value.trim();
  try {
    if (!/^[ -~]+$/.test(key)) throw new Error("That is not a key: it has characters that no key has.");
    const found = await call("key", {}, { key });
    if (found.scope === "ingest") throw new Error("That key only sends events. Use a read or admin key.");
    storeKey(key);
    $("key").value = "";
    $("key-dialog").close();
    become(found);
    afterwards?.();
  } catch (error) {
    $("key-error").textContent = error.message;
  }
}

/** Finds out whose the tab's key is, which starts the page. */
export function identify() {
  if (!storedKey()) return become({});
  poller({ load: (signal) => call("key", {}, { signal }), show: become, fail: () => become(holder), seconds: () => Infinity }).start();
}

$("key-form").addEventListener("submit", submit);
onClick("key-open", () => askForKey());
onClick("key-cancel", () => $("key-dialog").close());
onClick("key-forget", () => {
  $("key-dialog").close();
  forget();
});
addEventListener("keyrefused", ({ detail }) => {
  forget();
  toast(`${detail.message} This tab has forgotten it.`);
});
