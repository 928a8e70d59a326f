// Calls `samerun serve`, with a pass from the game's own server.

/** How long an answer may take. Giving up is safe, since a run may be sent twice. */
const PATIENCE_MS = 10_000;

/** The referee has turned a request down, or has not answered it. */
export class Failure extends Error {
  /** @param {string} code @param {string} message @param {number} [status] @param {number} [waitSeconds] */
  constructor(code, message, status = 0, waitSeconds = 0) {
    super(message);
    this.code = code;
    this.waitSeconds = waitSeconds;
    /** Whether the same request would only be refused again. */
    this.isFinal = status >= 400 && status < 500 && ![401, 408, 429].includes(status);
  }
}

/** @type {{ referee: string, pass: string } | undefined} */
let login;

/** @param {string} address @param {RequestInit} [request] @returns {Promise<any>} */
async function fetchJson(address, request) {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), PATIENCE_MS);
  let answer, body;
  try {
    answer = await fetch(address, { ...request, signal: limit.signal });
    body = await answer.json();
  } catch {
    // A proxy's error page is no JSON, and ends here too.
    throw new Failure("unreachable", "no answer");
  } finally {
    clearTimeout(timer);
  }
  if (answer.ok) return body;
  // A pass lasts a day, and a page may stay open for longer.
  if (answer.status === 401) login = undefined;
  throw new Failure(body.error, body.message, answer.status, Number(answer.headers.get("retry-after")) || 0);
}

/** With a body, it posts. @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function ask(path, body) {
  const isNew = !login;
  const { referee, pass } = login ?? (login = await fetchJson("/login", { method: "POST" }));
  const post = { method: "POST", headers: { authorization: `Bearer ${pass}` }, body: JSON.stringify(body) };
  try {
    return await fetchJson(referee + path, body && post);
  } catch (error) {
    if (login || isNew) throw error;
    return ask(path, body);
  }
}
