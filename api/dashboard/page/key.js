// The dialog that asks for a key.
import { request } from "./api.js";
import { can, connection, firstBeat, setKey, storedKey } from "./connection.js";
import { $, h } from "./dom.js";
import { announce } from "./message.js";
import { redraw } from "./redraw.js";
import { button } from "./widgets.js";

const usualReason = "A read key shows sales figures and finds any product. An admin key also edits lists and blocks products.";

let form = { reason: "", error: "" };

/** Opens the dialog. `scope` is what the key must have, and `then` is called once it has. */
export function askForKey({ reason = usualReason, scope = "read", then } = {}) {
  form = { reason, scope, then, error: "" };
  $("key").value = "";
  $("key-dialog").showModal();
  redraw();
}

/** Does something that needs a scope, after asking for a key if need be. */
export async function withKey(scope, what, then) {
  await firstBeat;
  if (can(scope)) then?.();
  else if (storedKey() && !connection.holder.scope) announce(`${what} needs your key, which cannot be checked right now.`);
  else askForKey({ reason: `${what} needs ${scope === "admin" ? "an admin key" : "a key"}.`, scope, then });
}

async function confirm(key) {
  if (!/^[ -~]+$/.test(key)) throw new Error("That is not a key. Check that you copied the right text.");
  const holder = await request("key", {}, { key, timeoutSeconds: 10 });
  if (holder.scope === "ingest") throw new Error("That key only sends events. Ask for a read or admin key.");
  if (form.scope === "admin" && holder.scope !== "admin") throw new Error("That is a read key. Ask for an admin key.");
  return holder;
}

async function onsubmit(event) {
  event.preventDefault();
  const key = $("key").value.trim();
  try {
    setKey(key, await confirm(key));
  } catch (error) {
    form.error = error.message;
    return redraw();
  }
  if (!$("key-dialog").open) return; // it was cancelled, or sent twice
  close();
  form.then?.();
}

function close() {
  $("key").value = "";
  $("key-dialog").close();
}

function forget() {
  close();
  setKey(null);
}

export function keyButton() {
  const label = connection.keyUnchecked ? "Key not checked" : { read: "Read key", admin: "Admin key" }[connection.holder.scope] ?? "Enter key";
  return button({ id: "key-open", icon: "key", onclick: () => askForKey() }, label);
}

export const keyDialog = () => h("dialog", { id: "key-dialog", class: "card", "aria-labelledby": "key-title" },
  h("form", { onsubmit },
    h("h2", { id: "key-title" }, connection.holder.name ? `Your key: ${connection.holder.name}` : "Your key"),
    h("p", { id: "key-reason", class: "note" }, form.reason),
    h("label", { for: "key" }, "Key"),
    h("input", { id: "key", type: "password", autocomplete: "off", required: true, "aria-describedby": "key-error key-help" }),
    h("p", { id: "key-error", class: "error", role: "alert" }, form.error),
    h("p", { id: "key-help", class: "note" }, "It is kept in this tab until you close it. An engineer makes one with ", h("code", {}, "shelfrank keys create"), "."),
    h("div", { class: "actions" },
      button({ type: "submit", kind: "primary" }, "Use key"),
      button({ onclick: close }, "Cancel"),
      storedKey() && button({ id: "key-forget", kind: "quiet", onclick: forget }, "Forget my key"))));
