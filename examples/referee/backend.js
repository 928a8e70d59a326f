// The game's own server. It serves the page, and tells the referee who each player is.
// A real one would check a login where this one hands out a cookie.

import { createHash, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const beside = (/** @type {string} */ path) => fileURLToPath(new URL(path, import.meta.url));
const { values: options } = parseArgs({
  options: {
    port: { type: "string", default: "8080" },
    referee: { type: "string", default: "http://127.0.0.1:8787" },
    secret: { type: "string", default: beside("referee-data/backend.secret") },
  },
});

/** The page imports the game and the recorder by their places in the repository. */
const FILES = new Map([
  ["/", ["index.html", "text/html"]],
  ["/page.js", ["page.js", "text/javascript"]],
  ["/play.js", ["play.js", "text/javascript"]],
  ["/referee.js", ["referee.js", "text/javascript"]],
  ["/stored.js", ["stored.js", "text/javascript"]],
  ["/sdk/js/recorder.js", ["../../sdk/js/recorder.js", "text/javascript"]],
  ["/sim/js/snake.js", ["../../sim/js/snake.js", "text/javascript"]],
  ["/sim/js/generators.js", ["../../sim/js/generators.js", "text/javascript"]],
]);
const PATIENCE_MS = 5000;

/** The secret stays here. The page gets a pass, which speaks for one player alone.
 * @param {string} session */
async function passFor(session) {
  const secret = (await readFile(options.secret, "utf8")).trim();
  const answer = await fetch(`${options.referee}/v1/passes`, {
    method: "POST",
    headers: { authorization: `Bearer ${secret}` },
    body: JSON.stringify({ player: createHash("sha256").update(session).digest("hex") }),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (!answer.ok) throw new Error(await answer.text());
  return (await answer.json()).pass;
}

const server = createServer(async (request, response) => {
  const [path] = (request.url ?? "").split("?");
  const file = FILES.get(path);
  try {
    if (request.headers.host !== host()) {
      // To a browser `localhost` is another origin, which has other cookies and which the referee does not allow.
      response.writeHead(307, { location: `http://${host()}${file ? request.url : "/"}` }).end();
    } else if (file) {
      const contents = await readFile(beside(file[0]));
      response.writeHead(200, { "content-type": `${file[1]}; charset=utf-8` }).end(contents);
    } else if (path === "/login" && request.method === "POST") {
      const session = /\bsnake=([\w-]{36})/.exec(request.headers.cookie ?? "")?.[1] ?? randomUUID();
      const login = JSON.stringify({ referee: options.referee, pass: await passFor(session) });
      response.setHeader("set-cookie", `snake=${session}; HttpOnly; SameSite=Strict; Max-Age=31536000`);
      response.writeHead(200, { "content-type": "application/json" }).end(login);
    } else {
      response.writeHead(404).end();
    }
  } catch (error) {
    console.error(error);
    response.writeHead(502).end(JSON.stringify({ error: "unreachable", message: "is `samerun serve` running?" }));
  }
});

/** @returns {string} */
function host() {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return new URL(`http://127.0.0.1:${port}`).host;
}

server.listen(Number(options.port), "127.0.0.1", () => console.log(`http://${host()}`));
