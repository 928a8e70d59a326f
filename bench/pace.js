// Times `check` on heavy games and on the reference games, and holds it to its time limits.
// `--old PATH` runs an earlier samerun beside it. Other arguments choose among the parts.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { DEFAULT_BINARY } from "./samerun.js";
import { Page, runScript } from "./script.js";
import { TARGET } from "./suite.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const FIXTURES = "harness/tests/fixtures/cases";
const SIX_RUNTIMES = "native,wasm,quickjs,node,jsc,spidermonkey";
/** A plain `check` that has no verdict by now is stopped. */
const PATIENCE_SECONDS = 90;
const WARM_CASES = 60;

/** @typedef {{ measure: string, result: string, target: string, isMet: boolean }} Row */
/** @typedef {(binary: string, old: string | undefined) => Row[]} Part */

/** A copy of a project, with its packages. @param {string} source relative to the repository */
function prepare(source) {
  const folder = path.join(TARGET, "pace", path.basename(source));
  fs.cpSync(path.join(ROOT, source), folder, { recursive: true });
  if (fs.existsSync(path.join(folder, "package.json"))) {
    const installed = spawnSync("npm", ["ci", "--no-audit", "--no-fund"], { cwd: folder, encoding: "utf8" });
    if (installed.status !== 0) throw new Error(`npm ci failed in ${folder}\n${installed.stderr}`);
  }
  return folder;
}

/** @param {string} binary @param {string} cwd @param {string[]} flags @param {number} [interruptAfter] in seconds */
function check(binary, cwd, flags, interruptAfter) {
  if (cwd !== ROOT) fs.rmSync(path.join(cwd, "corpus"), { recursive: true, force: true });
  const [started, timeout] = [performance.now(), interruptAfter && 1000 * interruptAfter];
  const ran = spawnSync(binary, ["check", ...flags, "--json"], { cwd, encoding: "utf8", maxBuffer: Infinity, timeout, killSignal: "SIGINT" });
  if (!interruptAfter && ran.status !== 0 && ran.status !== 1) {
    throw new Error(`samerun check ${flags.join(" ")} failed in ${cwd}\n${ran.error ?? ran.stderr + ran.stdout}`);
  }
  const { verdict = "error", games = [] } = JSON.parse(ran.stdout || "{}");
  return { seconds: (performance.now() - started) / 1000, verdict, game: games[0] };
}

/** @param {string | undefined} old @param {(binary: string) => string} describe */
const beside = (old, describe) => (old ? ` (old: ${describe(old)})` : "");

/** @param {ReturnType<typeof check>} run */
const verdictOf = ({ seconds, verdict, game }) =>
  verdict === "error" ? `no verdict in ${seconds.toFixed(0)} s` : `${game.cases} cases in ${seconds.toFixed(1)} s`;

/** @type {Part} */
function heavy(binary, old) {
  return Object.entries({ showdown: 20, crowd: 5 }).map(([name, least]) => {
    const folder = prepare(`examples/${name}`);
    const run = check(binary, folder, [], PATIENCE_SECONDS);
    const conditions = run.game?.conditions.filter((/** @type {{ runs: number }} */ own) => own.runs > 0).length;
    return {
      measure: `plain \`check\` of ${name}`,
      result: `${verdictOf(run)}, under ${conditions} conditions${beside(old, (own) => verdictOf(check(own, folder, [], PATIENCE_SECONDS)))}`,
      target: `${least} cases in 60 s`,
      isMet: run.verdict === "pass" && run.game.cases >= least && run.seconds <= 60 && conditions > 0,
    };
  });
}

/** The cost of a warm tick is what the warm cases of a search twice as long add. Both sides play random battles.
 * @type {Part} */
function warm(binary) {
  const folder = prepare("examples/showdown");
  const [short, long] = [WARM_CASES, 2 * WARM_CASES].map((cases) => {
    const flags = ["--runtime", "node", "--strategy", "random", "--no-conditions", "--jobs", "1", "--timings"];
    const { game } = check(binary, folder, [...flags, "--cases", String(cases)]);
    const { warm_seconds: seconds } = game.timings.find((/** @type {{ phase: string }} */ own) => own.phase === "comparing");
    return { seconds, ticks: (game.ticks * game.warm_cases) / game.cases };
  });
  const own = (1000 * (long.seconds - short.seconds)) / (long.ticks - short.ticks);
  const plays = Array.from({ length: 2 * WARM_CASES }, (_, seed) => ({
    setup: { seed },
    picks: Array.from({ length: 120 }, (_, tick) => [7, 5].map((stride) => seed + tick * stride)),
  }));
  fs.writeFileSync(path.join(folder, "plays.json"), JSON.stringify(plays));
  const script = path.join(ROOT, "bench/plain-script.js");
  const ran = spawnSync(process.execPath, [script, "adapter.js", "plays.json"], { cwd: folder, encoding: "utf8" });
  if (ran.status !== 0) throw new Error(`the plain script failed\n${ran.stderr}`);
  const plain = Number(ran.stdout);
  const result = `${(own / plain).toFixed(2)}: ${own.toFixed(2)} ms against ${plain.toFixed(2)} ms`;
  return [{ measure: "a tick of showdown on node, over a plain script's", result, target: "2", isMet: own <= 2 * plain }];
}

/** @type {Part} */
function reference(binary, old) {
  const time = (/** @type {string} */ own) => {
    check(own, ROOT, ["--runtime", SIX_RUNTIMES, "--cases", "1"]);
    return check(own, ROOT, ["--runtime", SIX_RUNTIMES]).seconds;
  };
  const [seconds, before] = [time(binary), old ? time(old) : undefined];
  const result = `${seconds.toFixed(1)} s${before ? `, ${(before / seconds).toFixed(2)} times as fast (old: ${before.toFixed(1)} s)` : ""}`;
  const target = old ? "2.5 times as fast" : "";
  return [{ measure: "plain `check` of the five games on six runtimes", result, target, isMet: !before || before >= 2.5 * seconds }];
}

/** @type {Part} */
function limits(binary, old) {
  const rows = ["slow-tick", "costly-shrink"].flatMap((name) =>
    [3, 10].map((limit) => {
      const folder = prepare(`${FIXTURES}/${name}`);
      const time = (/** @type {string} */ own) => check(own, folder, ["--time", `${limit}s`], PATIENCE_SECONDS / 3);
      const { seconds, verdict } = time(binary);
      const result = `${seconds.toFixed(2)} s${beside(old, (own) => verdictOf(time(own)))}`;
      return { measure: `\`--time ${limit}s\` on ${name}`, result, target: `${limit + 2} s`, isMet: verdict !== "error" && seconds <= limit + 2 };
    }),
  );
  const folder = prepare(`${FIXTURES}/costly-shrink`);
  const reprosAfterInterrupt = (/** @type {string} */ own) => {
    check(own, folder, [], 3);
    const repros = path.join(folder, "corpus/g/repros");
    return String(fs.existsSync(repros) ? fs.readdirSync(repros).length : 0);
  };
  const stored = reprosAfterInterrupt(binary);
  const result = stored + beside(old, reprosAfterInterrupt);
  return [...rows, { measure: "repros after Ctrl-C 3 s into costly-shrink", result, target: "1", isMet: stored === "1" }];
}

/** @type {Record<string, Part>} */
const PARTS = { heavy, warm, reference, limits };

await runScript(() => {
  const { values, positionals } = parseArgs({
    options: { samerun: { type: "string", default: DEFAULT_BINARY }, old: { type: "string" } },
    allowPositionals: true,
  });
  const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Error(`${unknown} is none of ${Object.keys(PARTS).join(", ")}`);
  const page = new Page("pace", "Pace");
  page.table(["measure", "result", "target"]);
  let status = 0;
  for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
    for (const { measure, result, target, isMet } of PARTS[name](path.resolve(values.samerun), values.old && path.resolve(values.old))) {
      page.row([measure, isMet ? result : `**${result}**`, target]);
      if (!isMet) status = 1;
    }
  }
  page.save();
  return status;
});
