// Runs the criterion benchmarks, and puts their ratios into reports/overhead.md.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { DEFAULT_BINARY } from "./samerun.js";
import { Page, median, runScript } from "./script.js";
import { ROOT, TARGET } from "./suite.js";

const RESULTS = path.join(TARGET, "criterion/overhead");
const TICKS = 3600;
/** What is measured, its benchmark, what it is set against, that benchmark, and the least ratio wanted. */
const COMPARISONS = /** @type {const} */ ([
  ["QuickJS, every tick", "quickjs-every-tick", "a bare step loop", "quickjs-bare", 0.6],
  ["QuickJS, every tick", "quickjs-every-tick", "JSON.stringify each tick", "quickjs-stringify", 3],
  ["native, final state, warm", "native-final", "a bare loop", "native-bare", 0.7],
  ["native, final state, fresh", "native-final-fresh", "a bare loop", "native-bare", "none"],
  ["wasm, final state", "wasm-final", "a fuelled bare loop", "wasm-bare", 0.7],
]);

/** Microseconds a tick, for each recorded run. @param {string} benchmark */
function tickCosts(benchmark) {
  const folder = path.join(RESULTS, benchmark);
  const estimates = fs.readdirSync(folder).sort().map((run) => path.join(folder, run, "new/estimates.json"));
  return estimates.map((file) => JSON.parse(fs.readFileSync(file, "utf8")).median.point_estimate / 1000 / TICKS);
}

await runScript(() => {
  fs.rmSync(RESULTS, { recursive: true, force: true });
  const env = { ...process.env, SAMERUN_BIN: DEFAULT_BINARY };
  const cargo = spawnSync("cargo", ["bench", "--bench", "overhead"], { cwd: ROOT, env, stdio: ["ignore", 2, 2] });
  if (cargo.status !== 0) throw new Error("the benchmarks failed");

  const page = new Page("overhead", "Speed against bare loops");
  page.say("Medians over three full runs of arena, each from a seed of its own.", "");
  page.table(["samerun", "µs a tick", "against", "µs a tick", "ratio of speeds", "wanted"]);
  for (const [what, benchmark, against, baseline, wanted] of COMPARISONS) {
    const [own, theirs] = [tickCosts(benchmark), tickCosts(baseline)];
    const ratio = median(own.map((cost, run) => theirs[run] / cost));
    page.row([what, median(own).toPrecision(3), against, median(theirs).toPrecision(3), ratio.toFixed(2), `${wanted}`]);
  }
  page.save();
  return 0;
});
