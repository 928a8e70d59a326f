// The searches that samerun is measured against, each run on all cores.

import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";

import { CONFIG, ROOT, SCRATCH, TARGET } from "./suite.js";

/** Gives the seconds that it took to find a difference, or null if the limit came first.
 * @typedef {(game: string, seed: number, limit: number) => Promise<number | null>} Baseline */

const WASM_TARGET = "wasm32-unknown-unknown";
/** Apart from samerun's own builds, which it would otherwise invalidate. */
const WASM_BUILDS = path.join(SCRATCH, "baseline-target");
const FUZZER_FOLDER = path.join(SCRATCH, "libfuzzer");

/** Starts one process a core, and ends them all when one finds something.
 * @param {string} program
 * @param {(workerSeed: number) => string[]} words
 * @param {number} seed
 * @param {(status: number | null) => boolean} isFinding tells a finding from another failure
 * @param {import("node:child_process").SpawnOptions} [options] */
async function race(program, words, seed, isFinding, options) {
  const start = performance.now();
  const cores = availableParallelism();
  /** @type {number | null} */
  let foundAfter = null;
  // From 1, as libFuzzer takes a seed of 0 to mean any.
  const workers = Array.from({ length: cores }, (_, core) =>
    spawn(program, words(1 + seed * cores + core), { ...options, stdio: ["ignore", "ignore", "pipe"] }),
  );
  const endAll = () => workers.forEach((worker) => worker.kill("SIGKILL"));
  const endings = workers.map(async (worker) => {
    let lastWords = "";
    worker.stderr.on("data", (text) => (lastWords = (lastWords + text).slice(-2000)));
    const status = await new Promise((resolve, reject) => worker.on("exit", resolve).on("error", reject));
    if (status === 0 || foundAfter !== null) return;
    if (!isFinding(status)) throw new Error(`${program} failed\n${lastWords}`);
    foundAfter = (performance.now() - start) / 1000;
    endAll();
  });
  await Promise.all(endings).finally(endAll);
  return foundAfter;
}

/** Builds the scratch project's games, and gives the module's path. */
function buildWasm() {
  const words = ["rustc", "--release", "--lib", "--crate-type", "cdylib", "--quiet", "--target", WASM_TARGET];
  const cargo = spawnSync("cargo", [...words, "--target-dir", WASM_BUILDS], { cwd: path.join(SCRATCH, "sim"), encoding: "utf8" });
  if (cargo.status !== 0) throw new Error(`cannot build the games for wasm\n${cargo.error ?? cargo.stderr}`);
  return path.join(WASM_BUILDS, WASM_TARGET, "release/samerun_sim.wasm");
}

/** @type {Baseline} */
export function fastCheck(game, seed, limit) {
  const words = [path.join(ROOT, "bench/fast-check.js"), game, "--config", CONFIG, "--wasm", buildWasm()];
  const seeded = (/** @type {number} */ workerSeed) => [...words, "--limit", `${limit}s`, "--seed", `${workerSeed}`];
  return race(process.execPath, seeded, seed, (status) => status === 1);
}

/** The workers share one corpus, which starts empty. @returns {Baseline} */
export function libFuzzer() {
  const build = spawnSync(path.join(ROOT, "fuzz/build.sh"), { encoding: "utf8" });
  if (build.status !== 0) throw new Error(`cannot build the fuzz targets\n${build.error ?? build.stderr}`);
  return (game, seed, limit) => {
    fs.rmSync(FUZZER_FOLDER, { recursive: true, force: true });
    fs.mkdirSync(path.join(FUZZER_FOLDER, "corpus"), { recursive: true });
    // Left to itself, libFuzzer keeps to very short inputs for longer than the limit.
    const words = ["corpus", `-max_total_time=${limit}`, "-len_control=0"];
    const env = { ...process.env, SAMERUN_CONFIG: CONFIG };
    const seeded = (/** @type {number} */ workerSeed) => [...words, `-seed=${workerSeed}`];
    return race(path.join(TARGET, "release", game), seeded, seed, () => true, { cwd: FUZZER_FOLDER, env });
  };
}
