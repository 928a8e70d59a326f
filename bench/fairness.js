// Measures an honest player's wait at the referee, alone and while others submit runs that hang.
// It exits 1 if the p99 rises past its target.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

import { DEFAULT_BINARY } from "./samerun.js";
import { runScript, seconds } from "./script.js";
import { backendOf, percentile } from "./serve.js";
import { ROOT } from "./suite.js";

const MOST_RATIO = 3;
const FOLDER = path.join(ROOT, "target/fairness-bench");
const BOARD = "/v1/games/g/boards/main";
const TICKS = 3600;
const GAME = `export const init = () => ({ score: 0 });
export function step(game, { hang }) {
  while (hang);
  for (let turn = 0; turn < 300; turn++) game.score = (game.score * 31 + turn) % 1000;
}`;
/** The limits on writing are lifted, which only helps those who hang. */
const CONFIG = `[game.g]
js = "game.js"
ticks = ${TICKS}
input.hang = "bool"
referee = { kind = "open", real_time = false, unique_tapes = false, writes_per_minute = 100000000, burst = 100000000, submissions_per_day = 100000000 }`;
/** How many players hang, and how many runs each keeps in flight. */
const LOADS = [[0, 0], [1, 3], [3, 3]];

const { values: options } = parseArgs({ options: { binary: { type: "string", default: DEFAULT_BINARY }, time: { type: "string", default: "20s" } } });

/** The honest player's waits in milliseconds. @param {number[]} load @param {number} limit in seconds */
async function measure([players, inFlight], limit) {
  const serve = spawn(path.resolve(options.binary), ["serve", "--port", "0", "--json"], { cwd: FOLDER, stdio: ["ignore", "pipe", "ignore"] });
  process.on("exit", () => serve.kill("SIGKILL"));
  const [line] = await once(createInterface(serve.stdout), "line");
  const { post } = backendOf(JSON.parse(line).url, FOLDER);
  /** @param {string} player @param {unknown[]} tape @param {number} [status] */
  async function submit(player, tape, status) {
    const { token, setup } = await post(`${BOARD}/tokens?player=${player}`, '{"version":1}', 200);
    const sent = performance.now();
    await post(`${BOARD}/runs?player=${player}`, JSON.stringify({ format: 1, game: "g", version: 1, setup, ticks: TICKS, tape, token }), status);
    return performance.now() - sent;
  }
  const end = performance.now() + 1000 * limit;
  const hang = async (/** @type {string} */ player) => {
    while (performance.now() < end) await submit(player, [[0, 1]]);
  };
  // What is in flight at the end is cut off with the referee.
  for (let number = 0; number < players * inFlight; number++) hang(`hangs${number % players}`).catch(() => {});
  const waits = [];
  for (; performance.now() < end; await sleep(10)) waits.push(await submit("honest", [], 201));
  serve.kill("SIGKILL");
  await once(serve, "exit");
  return waits;
}

await runScript(async () => {
  fs.rmSync(FOLDER, { recursive: true, force: true });
  fs.mkdirSync(FOLDER, { recursive: true });
  fs.writeFileSync(path.join(FOLDER, "game.js"), GAME);
  fs.writeFileSync(path.join(FOLDER, "samerun.toml"), CONFIG);
  const worst = [];
  for (const load of LOADS) {
    const waits = await measure(load, seconds("--time", options.time));
    const [p50, p99] = [0.5, 0.99].map((share) => percentile(waits, share));
    worst.push(p99);
    console.log(`${load[0]} players with ${load[1]} hanging runs each: p50 ${p50.toFixed(0)} ms, p99 ${p99.toFixed(0)} ms, ${(p99 / worst[0]).toFixed(2)} of unloaded (${waits.length} runs)`);
  }
  return Math.max(...worst) <= MOST_RATIO * worst[0] ? 0 : 1;
});
process.exit();
