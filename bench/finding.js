// Times guided search against three baselines on the planted mismatches, into reports/finding.md.

import { parseArgs } from "node:util";

import { fastCheck, libFuzzer } from "./baselines.js";
import { DEFAULT_BINARY, search } from "./samerun.js";
import { Page, geometricMean, median, runScript, seconds, wholeNumber } from "./script.js";
import { chooseFaults, plant, resetScratch } from "./suite.js";

/** @typedef {import("./suite.js").Fault} Fault */
/** @typedef {{ seconds: number, timeOuts: number }} Timing */
/** @typedef {{ fault: Fault, guided: Timing, baselines: Timing[] }} Row */
/** @typedef {(fault: Fault, seed: number) => number | null | Promise<number | null>} Searcher */

const USAGE =
  "usage: node bench/finding.js [NAME...] [--deep | --shallow] [--seeds 3] [--limit 20s] [--samerun PATH]";
/** Shorter times are noise, and would swamp a mean of ratios. */
const RESOLUTION_SECONDS = 0.01;

/** @param {Searcher} searcher @param {Fault} fault @param {number} seeds @param {number} limit */
async function time(searcher, fault, seeds, limit) {
  const times = [];
  let timeOuts = 0;
  // Once most seeds have timed out, the rest cannot move the median.
  for (let seed = 0; seed < seeds && timeOuts <= seeds / 2; seed++) {
    times.push(Math.min((await searcher(fault, seed)) ?? limit, limit));
    if (times[seed] === limit) timeOuts++;
  }
  return { seconds: timeOuts > seeds / 2 ? limit : Math.max(median(times), RESOLUTION_SECONDS), timeOuts };
}

/** @param {Row} row */
function bestBaseline({ baselines }) {
  return Math.min(...baselines.map((timing) => timing.seconds));
}

/** @param {Row} row */
function speedUp(row) {
  return bestBaseline(row) / row.guided.seconds;
}

/** @param {Row} row */
function cellsOf(row) {
  const times = [row.guided, ...row.baselines].map((timing) => timing.seconds.toFixed(2) + "†".repeat(timing.timeOuts));
  return [row.fault.name, row.fault.deep ? "deep" : "shallow", ...times, speedUp(row).toFixed(1)];
}

/** @param {Row[]} rows @param {string[]} baselineNames */
function totals(rows, baselineNames) {
  const deep = rows.filter(({ fault }) => fault.deep);
  const shallow = rows.filter(({ fault }) => !fault.deep);
  const always = rows.filter(({ guided }) => guided.timeOuts === 0);
  const lines = [`- Guided search found ${always.length} of ${rows.length} faults with every seed.`];
  if (deep.length > 0) {
    const mean = (/** @type {(row: Row) => number} */ ratio) => geometricMean(deep.map(ratio)).toFixed(1);
    const each = baselineNames.map((name, i) => `${name} ${mean((row) => row.baselines[i].seconds / row.guided.seconds)}`);
    lines.push(`- Deep faults, geometric mean of the ratio: **${mean(speedUp)}**. Against each baseline alone: ${each.join(", ")}.`);
  }
  if (shallow.length > 0) {
    const close = shallow.filter((row) => row.guided.timeOuts === 0 && row.guided.seconds <= Math.max(1, 2 * bestBaseline(row)));
    lines.push(`- Shallow faults found within 1 s or twice the best baseline's time: ${close.length} of ${shallow.length}.`);
  }
  return lines;
}

await runScript(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      shallow: { type: "boolean" },
      deep: { type: "boolean" },
      seeds: { type: "string", default: "3" },
      limit: { type: "string", default: "20s" },
      samerun: { type: "string", default: DEFAULT_BINARY },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const seeds = wholeNumber("--seeds", values.seeds, 1);
  const limit = seconds("--limit", values.limit);
  const faults = chooseFaults(positionals, values).filter(({ kind, isOfOtherGame }) => kind === "mismatch" && !isOfOtherGame);
  if (faults.length === 0) throw new Error("none of these faults is a mismatch");

  /** @param {string} strategy @returns {Searcher} */
  const samerun = (strategy) => (fault, seed) => {
    const flags = ["--strategy", strategy, "--time", `${limit}s`, "--seed", `${seed}`, "--no-shrink"];
    return search(values.samerun, fault, flags)?.found_after_seconds ?? null;
  };
  const outsiders = { "fast-check": fastCheck, libFuzzer: libFuzzer() };
  /** @type {Record<string, Searcher>} */
  const baselines = { random: samerun("random") };
  resetScratch();
  for (const [name, baseline] of Object.entries(outsiders)) {
    // A baseline that cannot run, or that fails any game, would seem to find every fault at once.
    for (const game of new Set(faults.map((fault) => fault.game))) {
      if ((await baseline(game, 0, 1)) !== null) throw new Error(`${name} fails on ${game} with no fault planted`);
    }
    baselines[name] = (fault, seed) => baseline(fault.game, seed, limit);
  }

  const page = new Page("finding", "Seconds to find a planted mismatch");
  page.say(
    `Medians over ${seeds} seeds. Each † is a seed that found nothing, and counts as the limit of ${limit} s.`,
    "The ratio is the best baseline's time over the guided search's. samerun's times are those it reports,",
    "which leave out builds and shrinking. The others run from the start of the process to its exit.",
    "",
  );
  page.table(["fault", "depth", "guided", ...Object.keys(baselines), "ratio"]);

  const rows = [];
  for (const fault of faults) {
    plant(fault);
    /** @type {Row} */
    const row = { fault, guided: await time(samerun("guided"), fault, seeds, limit), baselines: [] };
    for (const baseline of Object.values(baselines)) row.baselines.push(await time(baseline, fault, seeds, limit));
    rows.push(row);
    page.row(cellsOf(row));
  }
  page.say("", ...totals(rows, Object.keys(baselines)));
  page.save();
  return 0;
});
