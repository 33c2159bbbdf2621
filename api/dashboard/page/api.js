// Calls to the API, and its failures in a merchandiser's words. The key travels only in a header.

/** What is wrong with each parameter that the API can refuse. Its messages start with the parameter's name. */
const mistakes = {
  date: "The date in this address cannot be used.",
  from: "The first day cannot be read.",
  to: "The last day must come after the first, and at most 366 days can be shown at once.",
  hour: "Figures by the hour are kept for 7 days, and that hour is not among them.",
  q: "That is too long to search for.",
};

function inPlainWords(status, message, waitSeconds) {
  if (status === 0) return "shelfrank is not answering.";
  if (status === 400) return mistakes[message.split(" ")[0]] ?? "This address asks for something that shelfrank does not have.";
  if (status === 401 && /expired|revoked/.test(message)) return "That key is no longer valid. Ask for a new one.";
  if (status === 401) return "That key is not one of this shop's. Check that you copied all of it.";
  if (status === 403) return "Your key may not do that. Ask for an admin key.";
  if (status === 404) return "It does not exist, or it is only shown with a key.";
  if (status === 429) return `Too many requests have come from your network. They are allowed again in ${waitSeconds} s.`;
  return "shelfrank cannot work this out right now.";
}

/** A request that failed. Its status is 0 if shelfrank gave no answer, whether or not a proxy did. */
export class Failure extends Error {
  constructor(status, message = "", waitSeconds = 0) {
    super(inPlainWords(status, message, waitSeconds));
    Object.assign(this, { status, waitSeconds });
  }

  get needsKey() { return this.status === 401 || this.status === 403; }

  /** Whether the same request may well work in a moment. */
  get temporary() { return this.status === 0 || this.status === 429 || this.status >= 500; }
}

/** A query string. Empty values are left out, and an array repeats its name. */
export const queryOf = (parameters) =>
  new URLSearchParams(Object.entries(parameters).flatMap(([name, value]) => [value].flat().filter(Boolean).map((one) => [name, one])));

const readData = async (response) => (await response.json()).data;

/** Also reads whether the answer is an old one. A replica that cannot work out a new one repeats its last, and only a header says so. */
export const readWithStaleness = async (response) => ({ data: await readData(response), stale: response.headers.has("Shelfrank-Stale-Seconds") });

/** Sends a request and returns the data of its answer, or whatever `read` makes of it. It fails only with a Failure. */
export async function request(path, parameters, { key, method, body, signal, timeoutSeconds = 45, read = readData }) {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), timeoutSeconds * 1000);
  try {
    const response = await fetch(`api/v1/${path}?${queryOf(parameters)}`, {
      method, body: JSON.stringify(body), cache: "no-store", // a stored answer would keep its headers after a 304
      headers: key ? { Authorization: `Bearer ${key}` } : {},
      signal: AbortSignal.any([timeout.signal, signal].filter(Boolean)),
    });
    if (response.ok) return await read(response);
    const { meta } = await response.json();
    throw new Failure(response.status, meta.message, Number(response.headers.get("Retry-After")));
  } catch (error) {
    throw error instanceof Failure ? error : new Failure(0);
  } finally {
    clearTimeout(timer);
  }
}
