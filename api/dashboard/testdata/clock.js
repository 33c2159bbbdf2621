// Runs before the page. It holds back every timer of a second or more, so that a test decides when time passes.
(() => {
  const { setTimeout: realSet, clearTimeout: realClear } = window;
  const timers = new Map();
  let now = 0, nextID = -1, requests = 0;

  window.setTimeout = (run, ms) => (ms >= 1000 ? timers.set(nextID, { run, at: now + ms }) && nextID-- : realSet(run, ms));
  window.clearTimeout = (id) => timers.delete(id) || realClear(id);

  for (const [owner, name] of [[window, "fetch"], [Response.prototype, "json"], [Response.prototype, "blob"]]) {
    const real = owner[name];
    owner[name] = function (...args) {
      requests++;
      return real.apply(this, args).finally(() => requests--);
    };
  }

  window.clock = {
    idle: () => requests === 0,
    // Lets one second pass.
    tick() {
      now += 1000;
      for (const [id, { run, at }] of [...timers]) {
        if (at <= now && timers.delete(id)) run();
      }
    },
  };

  window.errors = [];
  addEventListener("error", ({ message }) => errors.push(message));
  addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason?.stack ?? reason)));
})();
