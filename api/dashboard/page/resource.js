// Data that the page loads and keeps fresh. A resource says what it needs, and is loaded whenever that changes.
import { Failure, readWithStaleness } from "./api.js";
import { call, connection } from "./connection.js";
import { redraw } from "./redraw.js";

const retrySeconds = { temporary: 3, other: 30 };
const lateSeconds = 5;

const resources = [];

export class Resource {
  /** The answer to the present request, and the failure of its last attempt. */
  data;
  failure;
  /** The answer to an earlier request, which can be shown dimmed until `data` arrives. */
  previous;
  /** Set while an attempt has been running for longer than an answer should take. */
  late = false;
  /** Set if shelfrank said that `data` is out of date. */
  stale = false;

  #options;
  #request;
  #scope;
  #polling;

  /**
   * `wanted` returns the path and parameters to load, or nothing. `seconds` returns the pause between two loads,
   * or Infinity to keep the first answer. `delay` is how many milliseconds a new request waits for further typing.
   */
  constructor(options) {
    this.#options = { seconds: () => 30, delay: () => 0, ...options };
    resources.push(this);
  }

  /** Whether `data` is being kept up to date. */
  get isFresh() {
    return Boolean(this.data) && connection.state === "up" && !this.failure && !this.late && !this.stale;
  }

  /** Starts or stops loading, as the view and the connection demand. */
  sync() {
    const wanted = this.#options.wanted();
    const request = JSON.stringify(wanted), { scope } = connection.holder;
    if (request !== this.#request || scope !== this.#scope) {
      // What one key could see must not stay on show for the next.
      this.previous = wanted && scope === this.#scope ? this.data ?? this.previous : undefined;
      [this.#request, this.#scope, this.data, this.failure] = [request, scope];
      this.#stop();
    }
    if (!this.#isDue(wanted)) this.#stop();
    else if (!this.#polling) this.#poll(wanted, this.#options.delay() / 1000);
  }

  /** Loads again at once, and resolves when that has ended in any way. What is loaded only once, such as a backtest, is left to run. */
  async reload() {
    const wanted = this.#options.seconds() !== Infinity && this.#options.wanted();
    if (this.#isDue(wanted) && JSON.stringify(wanted) === this.#request) await this.#poll(wanted, 0);
  }

  #isDue(wanted) {
    const kept = this.data && this.#options.seconds() === Infinity;
    return wanted && !kept && connection.state === "up" && !document.hidden;
  }

  #stop() {
    this.#polling?.abort();
    [this.#polling, this.late] = [undefined, false];
  }

  async #poll(wanted, waitSeconds) {
    this.#stop();
    const { signal } = (this.#polling = new AbortController());
    if (waitSeconds > 0) await sleep(waitSeconds);
    if (signal.aborted) return;
    const pause = await this.#load(wanted, signal);
    if (!signal.aborted && pause !== Infinity) sleep(pause).then(() => signal.aborted || this.#poll(wanted, 0));
  }

  /** Makes one attempt, and returns the seconds until the next. */
  async #load([path, parameters], signal) {
    const timer = setTimeout(() => {
      this.late = true;
      redraw();
    }, lateSeconds * 1000);
    const { timeoutSeconds } = this.#options;
    const answer = await call(path, parameters, { signal, timeoutSeconds, read: readWithStaleness }).catch((failure) => failure);
    clearTimeout(timer);
    if (signal.aborted) return Infinity;
    this.late = false;
    redraw();
    if (answer instanceof Failure) {
      this.failure = answer;
      return answer.waitSeconds || retrySeconds[answer.temporary ? "temporary" : "other"];
    }
    [this.data, this.stale, this.failure] = [answer.data, answer.stale, undefined];
    return this.#options.seconds();
  }
}

export const sleep = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));

export const syncResources = () => resources.forEach((resource) => resource.sync());

export const reloadResources = () => Promise.all(resources.map((resource) => resource.reload()));

document.addEventListener("visibilitychange", redraw);
