// The one way to run something that the user asks for: once, with a busy state, and with a message at the end.
import { Failure } from "./api.js";
import { setPaused } from "./board.js";
import { connection } from "./connection.js";
import { announce } from "./message.js";
import { redraw } from "./redraw.js";
import { reloadResources, sleep } from "./resource.js";
import { button } from "./widgets.js";

/** How long an action stays busy after it has ended. That outlasts a double press, and lets every replica hear of a change. */
const settleSeconds = 0.5;

const running = new Set();

function failureMessage(failure, changesShop) {
  if (!changesShop) return failure.message;
  return `${failure.message} ${failure.status === 0 || failure.status >= 500 ? "Check whether the change was made." : "Nothing was changed."}`;
}

async function run(id, task, changesShop) {
  if (changesShop && connection.state !== "up") return announce("shelfrank is not answering. Nothing was changed.");
  running.add(id);
  redraw();
  try {
    announce(await task());
    if (changesShop) setPaused(false); // or the board would not show the change
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    announce(failureMessage(error, changesShop));
  } finally {
    await sleep(settleSeconds);
    if (changesShop) await reloadResources();
    running.delete(id);
    redraw();
  }
}

/** A button that runs `task`, which returns the message to show. After one that `changesShop`, the page's data is loaded again. */
export function actionButton({ id, task, changesShop, disabled, busyLabel, ...rest }, label) {
  const busy = running.has(id);
  // The second click of a slow double click comes when the button may already stand for the opposite.
  const onclick = (event) => event.detail > 1 || running.has(id) || run(id, task, changesShop);
  return button({ ...rest, id, onclick, disabled: disabled || busy, "aria-busy": busy }, (busy && busyLabel) || label);
}
