// Calls to the API. The key travels only in a header.

const storageName = "shelfrank.key";
const patience = 35_000;

export const storedKey = () => sessionStorage.getItem(storageName);

export function storeKey(key) {
  if (key) sessionStorage.setItem(storageName, key);
  else sessionStorage.removeItem(storageName);
}

/** A request that failed. Its status is 0 if no answer came. */
export class Failure extends Error {
  constructor(status, message, retryAfterSeconds = 0) {
    super(`${message[0].toUpperCase()}${message.slice(1)}.`);
    Object.assign(this, { status, retryAfterSeconds });
  }

  get needsKey() { return this.status === 401 || this.status === 403; }

  get passing() { return this.status === 0 || this.status === 429 || this.status >= 500; }
}

async function send(path, parameters, { method, signal, key = storedKey() }, read) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  let response;
  try {
    const headers = key ? { Authorization: `Bearer ${key}` } : {};
    response = await fetch(`api/v1/${path}?${query}`, { method, signal, headers, cache: "no-cache" });
    if (response.ok) return await read(response);
  } catch {
    throw new Failure(0, "shelfrank cannot be reached");
  }
  // A proxy's error page is no envelope.
  const message = await response.json().then((body) => body.meta.message).catch(() => `the server answered ${response.status}`);
  const wait = Number(response.headers.get("Retry-After")) || 0;
  const failure = new Failure(response.status, response.status === 429 ? `too many requests for the next ${wait} s` : message, wait);
  if (response.status === 401 && key && key === storedKey()) dispatchEvent(new CustomEvent("keyrefused", { detail: failure }));
  throw failure;
}

/** The data of an answer. Empty parameters are left out. */
export function call(path, parameters = {}, options = {}) {
  const signal = AbortSignal.any([options.signal, AbortSignal.timeout(patience)].filter(Boolean));
  return send(path, parameters, { ...options, signal }, async (response) => (await response.json()).data);
}

/** Saves an answer as CSV. A plain link could not carry the key. */
export function download(path, parameters) {
  return send(path, { ...parameters, format: "csv" }, {}, async (response) => {
    const link = document.createElement("a");
    link.download = response.headers.get("Content-Disposition").match(/filename="(.*)"/)[1];
    link.href = URL.createObjectURL(await response.blob());
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
}
