import { Failure } from "./api.js";

const retrySeconds = 3;

/**
 * Keeps something fresh, with one request at a time and none while the tab is out of sight.
 * `seconds` gives the pause after each answer. Only a failure that may pass is tried again.
 */
export function poller({ load, show, fail, seconds }) {
  let running = new AbortController();

  function stop() {
    running.abort();
  }

  function later(pause, signal) {
    if (pause === Infinity) return;
    setTimeout(() => {
      if (document.hidden) document.addEventListener("visibilitychange", start, { once: true, signal });
      else if (!signal.aborted) start();
    }, pause * 1000);
  }

  async function start() {
    stop();
    const { signal } = (running = new AbortController());
    try {
      const data = await load(signal);
      if (signal.aborted) return;
      show(data);
      later(seconds(), signal);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (signal.aborted) return;
      fail(error);
      if (error.passing) later(Math.max(error.retryAfterSeconds, retrySeconds), signal);
    }
  }

  return { start, stop };
}
