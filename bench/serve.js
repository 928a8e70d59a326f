// A client for a referee that a benchmark has started.

import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

/** Speaks as the game's backend. @param {string} url @param {string} folder the project's */
export function backendOf(url, folder) {
  const secret = fs.readFileSync(path.join(folder, "referee-data/backend.secret"), "utf8").trim();
  const agent = new http.Agent({ keepAlive: true });
  return {
    /** @param {string} route @param {string} body @param {number} [status] which the answer must have */
    async post(route, body, status) {
      const request = http.request(url + route, { method: "POST", agent, headers: { authorization: `Bearer ${secret}` } });
      const [response] = await once(request.end(body), "response");
      const text = (await response.toArray()).join("");
      if (status && response.statusCode !== status) throw new Error(`${route} answered ${response.statusCode}: ${text}`);
      return JSON.parse(text);
    },
    close: () => agent.destroy(),
  };
}

/** @param {number[]} numbers @param {number} share from 0 to 1 */
export const percentile = (numbers, share) => [...numbers].sort((a, b) => a - b)[Math.ceil(share * numbers.length) - 1];
