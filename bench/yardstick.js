// Times the search on one core against two baselines, on the faults in bench/games that need skilled play.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import { DEFAULT_BINARY, finished, search } from "./samerun.js";
import { Page, geometricMean, median, runScript, seconds, wholeNumber } from "./script.js";
import { ROOT, chooseFaults, plant } from "./suite.js";

/** @typedef {import("./suite.js").Fault} Fault */
/** @typedef {{ fault: Fault, times: number[][], entries: number, known: number }} Row */

const USAGE = "usage: taskset -c 0 node bench/yardstick.js [NAME...] [--seeds 3] [--limit 20s] [--baseline-limit 60s] [--samerun PATH]";
const SEARCHES = ["guided", "random", "novelty"];

/** @param {Fault} fault @param {number} limit */
function novelty(fault, limit) {
  const start = performance.now();
  const run = spawnSync(process.execPath, [path.join(ROOT, "bench/novelty.js"), fault.game, `${limit}`], { encoding: "utf8" });
  if (run.stderr) throw new Error(`the novelty search failed\n${run.stderr}`);
  return run.status === 1 ? (performance.now() - start) / 1000 : limit;
}

/** @param {Row} row */
const bestBaseline = ({ times }) => Math.min(...times.slice(1).map(median));
/** @param {Row} row */
const speedUp = (row) => bestBaseline(row) / median(row.times[0]);

/** @param {string} name @param {Row[]} rows @param {number} limit */
function total(name, rows, limit) {
  const runs = rows.flatMap(({ times }) => times[0]);
  const inTime = rows.filter((row) => median(row.times[0]) < limit && median(row.times[0]) <= Math.max(2, 2 * bestBaseline(row)));
  const sizes = rows.filter(({ entries }) => entries).map(({ entries, known }) => entries / known);
  return [
    name,
    `${runs.filter((time) => time < limit).length} of ${runs.length}`,
    geometricMean(rows.map(speedUp)).toFixed(1),
    `${inTime.length} of ${rows.length}`,
    median(sizes).toFixed(2),
  ];
}

await runScript(() => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      seeds: { type: "string", default: "3" },
      limit: { type: "string", default: "20s" },
      "baseline-limit": { type: "string", default: "60s" },
      samerun: { type: "string", default: DEFAULT_BINARY },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const [seeds, limit] = [wholeNumber("--seeds", values.seeds, 1), seconds("--limit", values.limit)];
  const baselineLimit = seconds("--baseline-limit", values["baseline-limit"]);
  const limitOf = (/** @type {string} */ strategy) => (strategy === "guided" ? limit : baselineLimit);
  const faults = chooseFaults(positionals, { deep: true }).filter(({ isOfOtherGame }) => isOfOtherGame);
  const page = new Page("yardstick", "Seconds to find a fault that needs skilled play");
  page.say(
    `Medians over ${seeds} seeds, with conditions on. Each † is a seed that found nothing, and counts as the limit: ${limit} s, and ${baselineLimit} s for a baseline.`,
    "A baseline gets no more seeds once one has found nothing. The ratio is the best baseline's time over the guided search's.",
    "The repro is that of the first seed that found one, in tape entries, beside a bot's witness.",
    "",
  );
  page.table(["fault", "set aside", ...SEARCHES, "ratio", "repro", "witness"]);
  const rows = faults.map((fault) => {
    plant(fault);
    /** @type {Row} */
    const row = { fault, times: [], entries: 0, known: JSON.parse(readFileSync(fault.witness, "utf8")).tape.length };
    /** @param {string} strategy @param {number} seed */
    const time = (strategy, seed) => {
      const limit = limitOf(strategy);
      if (strategy === "novelty") return novelty(fault, limit);
      const shrinks = strategy === "guided" && !row.entries;
      const flags = ["--strategy", strategy, "--time", `${limit}s`, "--seed", `${seed}`, ...(shrinks ? [] : ["--no-shrink"])];
      const found = search(values.samerun, fault, flags);
      if (found && shrinks) row.entries = finished(values.samerun, fault, found).case.tape.length;
      return Math.min(limit, found?.found_after_seconds ?? limit);
    };
    for (const strategy of SEARCHES) {
      /** @type {number[]} */
      const times = [];
      const isHopeless = () => strategy !== "guided" && times.includes(baselineLimit);
      while (times.length < seeds && !isHopeless()) times.push(time(strategy, times.length));
      row.times.push(times);
    }
    const cells = row.times.map((times, at) => median(times).toFixed(1) + "†".repeat(times.filter((own) => own === limitOf(SEARCHES[at])).length));
    page.row([fault.name, fault.isSetAside ? "yes" : "no", ...cells, speedUp(row).toFixed(1), `${row.entries || "-"}`, `${row.known}`]);
    return row;
  });
  page.say("");
  page.table(["games", "runs that found it", "geometric mean of the ratio", "within 2 s or twice the best baseline", "median repro over witness"]);
  const groups = { tuned: rows.filter(({ fault }) => !fault.isSetAside), "set aside": rows.filter(({ fault }) => fault.isSetAside), all: rows };
  for (const [name, group] of Object.entries(groups)) if (group.length > 0) page.row(total(name, group, limit));
  page.save();
  return 0;
});
