// Plants each fault in a copy of the games, and measures how well samerun finds it.

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";

import { DEFAULT_BINARY, finished, replayWitness, search } from "./samerun.js";
import { median, runScript, seconds, wholeNumber } from "./script.js";
import { chooseFaults, plant, resetScratch } from "./suite.js";

/** @typedef {import("./suite.js").Fault} Fault */
/** @typedef {import("./samerun.js").Finding} Finding */
/** @typedef {import("./samerun.js").Case} Case */
/** @typedef {{ fault: Fault, witness: Case, shown: Finding[], finding?: Finding }} Trial */

const USAGE = "usage: node bench/faults.js [NAME...] [--shallow | --deep] [--time 20s] [--seed N] [--samerun PATH]";
const LEAST_NAMED_SHARE = 0.8;
const HEADINGS = ["fault", "depth", "result", "kind", "cases", "seconds", "repro", "witness", "line"];
const WIDTHS = [30, 7, 6, 9, 6, 7, 9, 9, 0];

/** @param {string[]} cells */
function printRow(cells) {
  console.log(cells.map((cell, i) => cell.padEnd(WIDTHS[i])).join("  ").trimEnd());
}

/** @param {Trial} trial */
function namesLine({ fault, finding }) {
  return finding?.causes.some(({ file, line }) => file === fault.file && line === fault.line) ?? false;
}

/** @param {Trial} trial */
function printTrial(trial) {
  const { fault, witness, finding } = trial;
  const size = (/** @type {Case} */ { tape, ticks }) => `${tape.length}/${ticks}`;
  const result = finding
    ? ["found", finding.kind, `${finding.found_after_cases}`, finding.found_after_seconds.toFixed(2), size(finding.case)]
    : ["MISSED", "-", "-", "-", "-"];
  const line = !finding || !fault.line ? "-" : namesLine(trial) ? "named" : "not named";
  printRow([fault.name, fault.deep ? "deep" : "shallow", ...result, size(witness), line]);
}

/** @param {Trial} trial */
function problemsOf({ fault, witness, shown, finding }) {
  const problems = [];
  // A deep slip may break the game's invariant in the tick that it parts the runtimes.
  const shows = shown.some(({ kind }) => kind === fault.kind || (fault.deep && kind === "invariant"));
  if (!shows) problems.push(`its witness shows no ${fault.kind}`);
  if (!fault.deep && !finding) problems.push("missed");
  // What is fragile may really part two runtimes before its condition has had a turn.
  const isMismatch = fault.kind === "fragile" && finding?.kind === "mismatch";
  if (!fault.deep && finding && finding.kind !== fault.kind && !isMismatch) {
    problems.push(`found as ${finding.kind}, not ${fault.kind}`);
  }
  // Each command and each entry is an object.
  const objects = (/** @type {Case} */ { tape }) => JSON.stringify(tape).split("{").length;
  if (fault.smallest && finding && (finding.case.ticks > witness.ticks || objects(finding.case) > objects(witness))) {
    problems.push("its repro is larger than its witness");
  }
  return problems.map((problem) => `${fault.name}: ${problem}`);
}

/** Prints the totals, and gives the problems that they show. @param {Trial[]} trials */
function summarize(trials) {
  const found = trials.flatMap(({ finding, ...rest }) => (finding ? [{ finding, ...rest }] : []));
  console.log("\nrepro and witness are inputs/ticks");
  for (const deep of [false, true]) {
    const group = trials.filter(({ fault }) => fault.deep === deep);
    const missed = group.filter(({ finding }) => !finding).map(({ fault }) => fault.name);
    const tally = `${deep ? "deep" : "shallow"}: found ${group.length - missed.length} of ${group.length}`;
    if (group.length > 0) console.log(missed.length > 0 ? `${tally}; missed ${missed.join(", ")}` : tally);
  }
  if (found.length === 0) return [];

  // An empty case counts as 1, so that every ratio is defined.
  const ratio = (/** @type {(of: Case) => number} */ measure) =>
    median(found.map(({ finding, witness }) => (measure(finding.case) || 1) / (measure(witness) || 1))).toFixed(2);
  console.log(`median repro/witness: ${ratio(({ tape }) => tape.length)} in inputs, ${ratio(({ ticks }) => ticks)} in ticks`);
  console.log(`median shrink: ${median(found.map(({ finding }) => finding.shrink_seconds)).toFixed(2)} s`);

  const inJs = found.filter(({ fault }) => fault.line);
  if (inJs.length === 0) return [];
  const named = inJs.filter(namesLine).length;
  console.log(`line named: ${named} of ${inJs.length} JS faults found (${Math.floor((100 * named) / inJs.length)}%)`);
  return named / inJs.length < LEAST_NAMED_SHARE ? [`under ${100 * LEAST_NAMED_SHARE}% of the lines were named`] : [];
}

await runScript(() => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      shallow: { type: "boolean" },
      deep: { type: "boolean" },
      time: { type: "string", default: "20s" },
      seed: { type: "string", default: "0" },
      samerun: { type: "string", default: DEFAULT_BINARY },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const flags = ["--time", `${seconds("--time", values.time)}s`, "--seed", `${wholeNumber("--seed", values.seed, 0)}`];
  const faults = chooseFaults(positionals, values);

  // A witness that fails without its patch would prove nothing about the patch.
  resetScratch();
  const problems = faults.flatMap((fault) =>
    replayWitness(values.samerun, fault).map(({ message }) => `${fault.name}: its witness fails unpatched: ${message}`),
  );

  printRow(HEADINGS);
  const trials = faults.map((fault) => {
    plant(fault);
    const witness = JSON.parse(readFileSync(fault.witness, "utf8"));
    const shown = replayWitness(values.samerun, fault);
    const found = search(values.samerun, fault, flags);
    const trial = { fault, witness, shown, finding: found && finished(values.samerun, fault, found) };
    printTrial(trial);
    return trial;
  });
  problems.push(...trials.flatMap(problemsOf), ...summarize(trials));
  for (const problem of problems) console.error(`FAIL ${problem}`);
  return problems.length > 0 ? 1 : 0;
});
