// Measures `verify` against bare wasm replay, its memory on a long stream, and `serve` on loopback,
// all on the recorded full runs of arena. It exits 1 if a target is missed. It reads /proc, so it needs Linux.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { parseArgs } from "node:util";

import { stringify } from "smol-toml";

import { DEFAULT_BINARY } from "./samerun.js";
import { readToml, runScript, seconds, wholeNumber } from "./script.js";
import { backendOf, percentile } from "./serve.js";
import { ROOT } from "./suite.js";

const RECORDINGS = ["full-run", "full-run-in-wind", "full-run-on-ice"];
const LEAST_SHARE_OF_BARE = 0.6;
const MOST_MEGABYTES = 200;
const PLAYERS = 1000;
const MOST_SUBMISSIONS = 100_000;
/** Under the repository, since /tmp may be memory, where a commit would cost nothing. */
const FOLDER = path.join(ROOT, "target/referee-bench");
const BOARD = "/v1/games/arena/boards/main";
/** A level's seed is the player's choice, so a recording is an honest run. No limit is to be met. */
const SETTINGS = {
  kind: "level",
  keep: "best",
  real_time: false,
  unique_tapes: false,
  writes_per_minute: 1e8,
  burst: 1e8,
  submissions_per_day: 1e8,
};
const ARENA = readToml(path.join(ROOT, "samerun.toml")).game.arena;

const { values: options } = parseArgs({
  options: {
    binary: { type: "string", default: DEFAULT_BINARY },
    /** A build of bench/overhead.rs, in place of `cargo bench`. */
    overhead: { type: "string" },
    receipts: { type: "string", default: "100000" },
    time: { type: "string", default: "30s" },
    clients: { type: "string", default: "8" },
  },
});

const readJson = (/** @type {string[]} */ ...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));
const whole = (/** @type {number} */ number) => Math.round(number).toLocaleString("en");

function makeProject() {
  const arena = { ...ARENA, rust: path.join(ROOT, ARENA.rust), js: path.join(ROOT, ARENA.js), referee: SETTINGS };
  fs.rmSync(FOLDER, { recursive: true, force: true });
  fs.mkdirSync(FOLDER, { recursive: true });
  fs.writeFileSync(path.join(FOLDER, "samerun.toml"), stringify({ game: { arena } }));
  process.env.SAMERUN_TARGET_DIR ??= path.join(ROOT, ".samerun/target");
}

/** @param {string[]} words */
function samerun(words) {
  const log = fs.openSync(path.join(FOLDER, "log"), "w");
  const child = spawn(path.resolve(options.binary), [...words, "--json"], { cwd: FOLDER, stdio: ["pipe", "pipe", log] });
  const [stdin, stdout] = /** @type {any[]} */ (child.stdio);
  stdin.on("error", () => {});
  process.on("exit", () => child.kill());
  const lines = createInterface(stdout)[Symbol.asyncIterator]();
  const proc = (/** @type {string} */ name) => fs.readFileSync(`/proc/${child.pid}/${name}`, "utf8");
  return {
    stdin,
    async next() {
      const { value } = await lines.next();
      if (!value) throw new Error(`samerun ${words[0]} ended early; see ${FOLDER}/log`);
      return JSON.parse(value);
    },
    /** Of all its threads. The kernel counts in hundredths. */
    cpuSeconds: () => proc("stat").split(") ")[1].split(" ").slice(11, 13).reduce((sum, time) => sum + Number(time) / 100, 0),
    peakMegabytes: () => (Number(/VmHWM:\s*(\d+)/.exec(proc("status"))?.[1]) * 1024) / 1e6,
    stop: () => (child.kill(), once(child, "exit")),
  };
}

/** The recordings, each claiming its true score. */
async function honestReceipts() {
  const verify = samerun(["verify"]);
  const version = ARENA.version ?? 1;
  const receipts = [];
  for (const name of RECORDINGS) {
    const receipt = { ...readJson(ROOT, `corpus/arena/replays/${name}.json`), version };
    verify.stdin.write(`${JSON.stringify(receipt)}\n`);
    const { score, ticks, reason } = await verify.next();
    if (ticks !== 3600) throw new Error(`${name} is no full run: ${reason}`);
    receipts.push({ ...receipt, claimed_score: score });
  }
  await verify.stop();
  return receipts;
}

/** The seconds of one run as a plain step loop, in a wasmtime instance that is already there. */
function bareSeconds() {
  const [program, ...words] = options.overhead
    ? [options.overhead, "--bench"]
    : ["cargo", "bench", "--quiet", "-p", "samerun", "--bench", "overhead", "--"];
  const env = { ...process.env, SAMERUN_BIN: path.resolve(options.binary), CRITERION_HOME: path.join(FOLDER, "criterion") };
  const run = spawnSync(program, [...words, "wasm-bare"], { cwd: ROOT, env, encoding: "utf8" });
  if (run.status !== 0) throw new Error(`cannot measure bare replay\n${run.error ?? run.stderr}`);
  const estimates = RECORDINGS.map((name) => readJson(env.CRITERION_HOME, "overhead/wasm-bare", name, "new/estimates.json"));
  return estimates.reduce((sum, { median }) => sum + median.point_estimate / 1e9, 0) / RECORDINGS.length;
}

/** Streams receipts through standard input. The clocks start at the first verdict.
 * @param {object[]} receipts @param {number} count @param {number} jobs */
async function measureVerify(receipts, count, jobs) {
  const lines = receipts.map((receipt) => Buffer.from(`${JSON.stringify(receipt)}\n`));
  const verify = samerun(["verify", "--jobs", String(jobs)]);
  verify.stdin.write(lines[0]);
  await verify.next();
  const [start, cpuBefore] = [performance.now(), verify.cpuSeconds()];
  Readable.from(Array.from({ length: count }, (_, n) => lines[n % lines.length])).pipe(verify.stdin, { end: false });
  for (let n = 0; n < count; n++) {
    const { verdict, reason } = await verify.next();
    if (verdict !== "verified") throw new Error(`an honest receipt is ${verdict}: ${reason}`);
  }
  const rate = (1000 * count) / (performance.now() - start);
  const measured = { rate, cpuSeconds: (verify.cpuSeconds() - cpuBefore) / count, megabytes: verify.peakMegabytes() };
  await verify.stop();
  return measured;
}

/** Each client takes a token and submits a run, again and again.
 * @param {any} receipt @param {number} clients @param {number} limit in seconds */
async function measureServe(receipt, clients, limit) {
  const serve = samerun(["serve", "--port", "0"]);
  const { url } = await serve.next();
  const { post, close } = backendOf(url, FOLDER);
  const [members, ask] = [JSON.stringify(receipt).slice(1), JSON.stringify({ version: receipt.version, level: receipt.setup.seed })];
  /** @type {number[]} */
  const latencies = [];
  const start = performance.now();
  let started = 0;
  async function client() {
    while (performance.now() - start < 1000 * limit && started < MOST_SUBMISSIONS) {
      const player = `player=p${started++ % PLAYERS}`;
      const { token } = await post(`${BOARD}/tokens?${player}`, ask, 200);
      const sent = performance.now();
      const { status } = await post(`${BOARD}/runs?${player}`, `{"token":"${token}",${members}`, 201);
      if (status !== "accepted") throw new Error(`an honest run is ${status}`);
      latencies.push(performance.now() - sent);
    }
  }
  await Promise.all(Array.from({ length: clients }, client));
  const rate = (1000 * latencies.length) / (performance.now() - start);
  close();
  await serve.stop();
  const [p50, p99] = [0.5, 0.99].map((share) => percentile(latencies, share).toFixed(1));
  return { rate, p50, p99, runs: latencies.length };
}

await runScript(async () => {
  const count = wholeNumber("--receipts", options.receipts, 1000);
  const [clients, limit] = [wholeNumber("--clients", options.clients, 1), seconds("--time", options.time)];
  if (!fs.existsSync(options.binary)) throw new Error(`there is no ${options.binary}; run \`cargo build --release\``);
  makeProject();
  const receipts = await honestReceipts();
  const cores = os.availableParallelism();
  const bare = bareSeconds();
  const one = await measureVerify(receipts, Math.ceil(count / 10), 1);
  // CPU time counts the thread that reads, and wall time is what the bare loop is measured in.
  const perCore = Math.min(one.rate, 1 / one.cpuSeconds);
  const share = bare * perCore;
  console.log(`${os.cpus()[0].model}, ${cores} cores`);
  console.log(`bare wasm replay   ${whole(1 / bare)} runs a second on one core`);
  console.log(`verify --jobs 1    ${whole(perCore)} receipts a second, ${share.toFixed(2)} of bare`);
  const all = await measureVerify(receipts, count, cores);
  console.log(`verify --jobs ${cores}    ${whole(all.rate)} receipts a second, ${whole(count)} in ${whole(all.megabytes)} MB`);
  const { rate, p50, p99, runs } = await measureServe(receipts[0], clients, limit);
  console.log(`serve              ${whole(rate)} runs a second, p50 ${p50} ms, p99 ${p99} ms (${whole(runs)} runs, ${clients} clients)`);
  return share >= LEAST_SHARE_OF_BARE && all.megabytes < MOST_MEGABYTES ? 0 : 1;
});
// A failure may leave a child running, which the exit ends.
process.exit();
