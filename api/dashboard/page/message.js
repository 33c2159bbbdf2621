// The short message that says how an action ended.
import { redraw } from "./redraw.js";

const shownSeconds = 8;

export let message = "";
let timer;

export function announce(text) {
  message = text;
  clearTimeout(timer);
  if (text) timer = setTimeout(() => announce(""), shownSeconds * 1000);
  redraw();
}
