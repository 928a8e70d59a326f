// Times `samerun gate` on archives of 1,000 and 10,000 replays. Ten times the replays may take at
// most 12 times as long, and a quarter more memory. Peak memory is read with GNU time.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";

import { DEFAULT_BINARY } from "./samerun.js";
import { median, runScript, wholeNumber } from "./script.js";

const SIZES = [1000, 10_000];
const MOST_TIME_RATIO = 12;
const MOST_MEMORY_RATIO = 1.25;
const TICKS = 100;

const CONFIG = `[game.walk]
js = "walk.js"
version = 1
ticks = ${TICKS}
input = { push = { min = -3, max = 3 } }
`;

const GAME = `export const init = ({ seed }) => ({ seed, x: 0, speed: 0, score: 0 });
export function step(game, { push }) {
  game.speed = game.speed * 0.5 + push;
  game.x += game.speed;
  if (game.x > game.seed % 50) game.score += 1;
}
`;

/** @param {number} seed */
function replay(seed) {
  const tape = Array.from({ length: TICKS / 10 }, (_, index) => ({
    tick: index * 10,
    input: { push: ((seed + index * index) % 7) - 3 },
  }));
  return JSON.stringify({ format: 1, game: "walk", setup: { seed }, ticks: TICKS, tape });
}

/** @param {string} binary @param {string} folder @param {string[]} words */
function run(binary, folder, words) {
  const started = performance.now();
  const ran = spawnSync("time", ["-f", "%M", binary, ...words, "--json"], { cwd: folder, encoding: "utf8" });
  if (ran.error) throw new Error(`cannot run GNU time; install the package \`time\`: ${ran.error.message}`);
  if (ran.status !== 0) throw new Error(`samerun ${words.join(" ")} failed\n${ran.stderr}${ran.stdout}`);
  const mebibytes = Number(ran.stderr.trim().split("\n").at(-1)) / 1024;
  return { seconds: (performance.now() - started) / 1000, mebibytes, outcome: JSON.parse(ran.stdout) };
}

/** @param {string} binary @param {string} folder @param {number} size */
function makeArchive(binary, folder, size) {
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, "samerun.toml"), CONFIG);
  fs.writeFileSync(path.join(folder, "walk.js"), GAME);
  const chosen = run(binary, folder, ["release", "--cases", "8"]).outcome.games[0].archive[0].replays;
  const replays = Array.from({ length: size - chosen }, (_, seed) => replay(seed));
  fs.writeFileSync(path.join(folder, "runs.jsonl"), replays.join("\n"));
  run(binary, folder, ["release", "--add", "runs.jsonl"]);
}

/** The sizes take turns, so that a busy moment falls on both.
 * @param {string} binary @param {string[]} folders @param {number} rounds */
function measure(binary, folders, rounds) {
  const gate = ["gate", "--allow-unreleased", "--cases", "2", "--no-conditions"];
  const runs = Array.from({ length: rounds }, () => folders.map((folder) => run(binary, folder, gate)));
  return SIZES.map((size, index) => {
    const own = runs.map((round) => round[index]);
    const { replays } = own[0].outcome.games[0].archive[0];
    if (replays !== size) throw new Error(`the gate verified ${replays} replays of ${size}`);
    return { seconds: median(own.map((one) => one.seconds)), mebibytes: median(own.map((one) => one.mebibytes)) };
  });
}

await runScript(() => {
  const { values } = parseArgs({
    options: { samerun: { type: "string", default: DEFAULT_BINARY }, rounds: { type: "string", default: "3" } },
  });
  const [binary, rounds] = [path.resolve(values.samerun), wholeNumber("--rounds", values.rounds, 1)];
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "samerun-archive-"));
  try {
    const folders = SIZES.map((size) => path.join(scratch, String(size)));
    folders.forEach((folder, index) => makeArchive(binary, folder, SIZES[index]));
    let status = 0;
    console.log("| gate | 1,000 replays | 10,000 replays | time | memory |\n|---|---|---|---|---|");
    for (const [label, version] of [["same version", 1], ["after a bump", 2]]) {
      const config = CONFIG.replace("version = 1", `version = ${version}`);
      for (const folder of folders) fs.writeFileSync(path.join(folder, "samerun.toml"), config);
      const [small, large] = measure(binary, folders, rounds);
      const [time, memory] = [large.seconds / small.seconds, large.mebibytes / small.mebibytes];
      const cells = [small, large].map((one) => `${one.seconds.toFixed(2)} s, ${one.mebibytes.toFixed(1)} MiB`);
      console.log(`| ${label} | ${cells.join(" | ")} | ×${time.toFixed(1)} | ×${memory.toFixed(2)} |`);
      if (!(time <= MOST_TIME_RATIO && memory <= MOST_MEMORY_RATIO)) status = 1;
    }
    return status;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
});
