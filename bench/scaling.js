// How time and memory grow with workers, with a run's length and over a long fuzz, into
// reports/scaling.md. Name `workers`, `length` or `fuzz` for one part. It reads /proc, so it needs Linux.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";

import { DEFAULT_BINARY } from "./samerun.js";
import { Page, median, runScript, seconds } from "./script.js";
import { CONFIG, TARGET, forgetRepros, resetScratch } from "./suite.js";

const SEEDS = [0, 1, 2];
const RUNTIMES = ["--runtime", "native,wasm,quickjs"];
const ENDLESS = path.join(TARGET, "endless");
const ENDLESS_GAME = `export const init = ({ seed }) => ({ rng: seed, x: 0, speed: 0, trail: [0, 0, 0, 0] });
export function step(game, { push }) {
  game.rng = (Math.imul(game.rng, 1664525) + 1013904223) >>> 0;
  game.speed = game.speed * 0.9 + push;
  game.trail[game.rng >>> 30] = game.x += game.speed;
}`;

const { values: options, positionals } = parseArgs({
  options: { samerun: { type: "string", default: DEFAULT_BINARY }, fuzz: { type: "string", default: "15m" }, game: { type: "string", default: "rogue" } },
  allowPositionals: true,
});

/** What a process and all its workers hold now. @param {number | string} pid @returns {number} */
function megabytes(pid) {
  try {
    const own = Number(/^Pss:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1] ?? 0);
    const children = fs
      .readdirSync(`/proc/${pid}/task`)
      .flatMap((task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean));
    return children.reduce((sum, child) => sum + megabytes(child), (own * 1024) / 1e6);
  } catch {
    // It ended while it was being read.
    return 0;
  }
}

/** Runs a command that must pass. @param {string[]} words @param {number} [sampleEvery] in milliseconds */
async function run(words, sampleEvery) {
  const child = spawn(options.samerun, [...words, "--json"], { stdio: ["ignore", "pipe", "inherit"] });
  /** @type {number[]} */
  const samples = [];
  const timer = sampleEvery && setInterval(() => samples.push(megabytes(child.pid ?? 0)), sampleEvery);
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  clearInterval(timer);
  if (status !== 0) throw new Error(`samerun ${words.join(" ")} gave status ${status}\n${output.slice(0, 4000)}`);
  /** @type {{ name: string, seconds: number, ticks: number, cases: number }[]} */
  const games = JSON.parse(output).games;
  return { games, seconds: games[0].seconds, samples };
}

/** @param {Page} page */
async function workers(page) {
  const ratios = [];
  for (const seed of SEEDS) {
    const check = ["check", "arena", "--config", CONFIG, ...RUNTIMES, "--cases", "100", "--seed", `${seed}`];
    ratios.push((await run([...check, "--jobs", "1"])).seconds / (await run([...check, "--jobs", "2"])).seconds);
  }
  page.row(["speed of two workers over one, on 100 cases of arena", median(ratios).toFixed(2)]);
}

/** @param {number} seed @param {number} ticks */
function replayEndless(seed, ticks) {
  const tape = Array.from({ length: ticks / 20 }, (_, entry) => ({ tick: entry * 20, input: { push: (entry % 3) - 1 } }));
  const file = path.join(ENDLESS, "case.json");
  fs.writeFileSync(file, JSON.stringify({ format: 1, game: "endless", setup: { seed }, ticks, tape }));
  return run(["replay", file, "--config", ENDLESS], 50);
}

/** @param {Page} page */
async function length(page) {
  fs.mkdirSync(ENDLESS, { recursive: true });
  fs.writeFileSync(path.join(ENDLESS, "game.js"), ENDLESS_GAME);
  const table = ['js = "game.js"', 'engines = ["quickjs", "node"]', "ticks = 1000000", "input.push = { min = -1, max = 1 }"];
  fs.writeFileSync(path.join(ENDLESS, "samerun.toml"), `[game.endless]\n${table.join("\n")}\n`);
  const [ratios, peaks] = /** @type {number[][]} */ ([[], []]);
  for (const seed of SEEDS) {
    const [short, long] = [await replayEndless(seed, 100_000), await replayEndless(seed, 1_000_000)];
    ratios.push(long.seconds / short.seconds);
    peaks.push(Math.max(...long.samples));
  }
  page.row(["time of 1,000,000 ticks over 100,000, on QuickJS and node", median(ratios).toFixed(1)]);
  page.row(["peak memory of the longer, workers included", `${median(peaks).toFixed(0)} MB`]);
}

/** @param {Page} page @param {number} duration in seconds */
async function fuzz(page, duration) {
  forgetRepros();
  const { games, samples } = await run(["fuzz", options.game, "--config", CONFIG, ...RUNTIMES, "--time", `${duration}s`], 1000);
  const fifths = [0, 1, 2, 3, 4].map((n) => median(samples.slice((n * samples.length) / 5, ((n + 1) * samples.length) / 5)));
  page.row([`memory in each fifth of a ${options.fuzz} fuzz of ${options.game}`, `${fifths.map((size) => size.toFixed(0)).join(", ")} MB`]);
  page.row(["ticks on which native, wasm and QuickJS agreed", games[0].ticks.toLocaleString("en")]);
}

await runScript(async () => {
  const duration = seconds("--fuzz", options.fuzz);
  resetScratch();
  const page = new Page("scaling", "Workers, length and memory");
  page.table(["measure", "result"]);
  /** @type {Record<string, () => Promise<void>>} */
  const parts = { workers: () => workers(page), length: () => length(page), fuzz: () => fuzz(page, duration) };
  for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) {
    if (!Object.hasOwn(parts, name)) throw new Error(`${name} is none of ${Object.keys(parts).join(", ")}`);
    await parts[name]();
  }
  page.save();
  return 0;
});
