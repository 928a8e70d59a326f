// Gives samerun only the checksums that a faulty machine had in every tenth tick, and sees whether it finds the line.
// Then it tampers with such logs, none of which may be explained.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import { inputsOf } from "../sdk/js/recorder.js";
import { randomPlay, seededRandom } from "./random-play.js";
import { DEFAULT_BINARY } from "./samerun.js";
import { Page, readToml, runScript, seconds, wholeNumber } from "./script.js";
import { CONFIG, ROOT, SCRATCH, chooseFaults, forgetRepros, plant } from "./suite.js";

/**
 * @typedef {{ tick: number, checksum: number }[]} Log
 * @typedef {import("./random-play.js").Run} Run
 * @typedef {{ config: string, runtime: string, game: any, start: Run & { setup: any }, place: string, play(caseFile: string): Log }} Bench
 */

const USAGE = "usage: node bench/evidence.js [NAME...] [--tampered 100] [--tampered-time 35s] [--samerun PATH]";
const [LEAST_SHARE, MOST_SECONDS, TICKS, MOST_CASES] = [0.8, 60, 300, 200];
/** What the player's machine does, for each row of the suite. V8 and QuickJS already differ in the first and in sorting. */
const HABITS = { "maths library": "none", "last-bit": "other-library", sort: "none", leak: "second-game", restore: "reconnects", rollback: "rolls-back" };
/** How the player's build of each game in bench/native is made. */
const BUILDS = {
  "glider.c": ["gcc", "-include", path.join(ROOT, "bench/native/other-library.h")],
  "sledge.c": ["gcc", "-mfma"],
  "market.c": ["gcc", "-funsigned-char"],
  "moles.c": ["clang"],
  "convoy.cpp": ["clang++", "-std=c++20", "-stdlib=libc++"],
};
const CHECKSUM_HOOK = `
export function checksum(game) {
  let hash = 0x811c9dc5;
  const text = JSON.stringify(typeof state === "function" ? state(game) : game);
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
  return hash >>> 0;
}
`;
const [CASE, LOG] = ["case.json", "player.jsonl"].map((name) => path.join(SCRATCH, name));

/** @param {string} program @param {string[]} words @param {string} [input] */
function output(program, words, input) {
  const run = spawnSync(program, words, { input, encoding: "utf8", maxBuffer: Infinity });
  if (run.error || (run.status !== 0 && !run.stdout.includes('"verdict":"fail"'))) throw new Error(`${program} ${words.join(" ")} failed\n${run.error ?? run.stderr}`);
  return run.stdout;
}

/** @param {import("./suite.js").Fault} fault @returns {Bench} */
function inScript(fault) {
  plant(fault);
  const game = readToml(CONFIG).game[fault.game];
  const [file, habit] = [path.join(SCRATCH, game.js), HABITS[/** @type {keyof HABITS} */ (fault.row)]];
  fs.appendFileSync(file, CHECKSUM_HOOK);
  const start = { ...JSON.parse(fs.readFileSync(fault.witness, "utf8")), condition: undefined };
  const play = (/** @type {string} */ caseFile) =>
    output(process.execPath, [path.join(ROOT, "bench/player.js"), file, caseFile, JSON.stringify(game), habit]).trim().split("\n").map((line) => JSON.parse(line));
  return { config: CONFIG, runtime: "quickjs", game, start, place: `${fault.file}:${fault.line}`, play };
}

/** @param {keyof BUILDS} name @returns {Bench} */
function compiled(name) {
  const folder = path.join(SCRATCH, "native", name);
  fs.cpSync(path.join(ROOT, "bench/native"), folder, { recursive: true });
  fs.rmSync(path.join(folder, "corpus"), { recursive: true, force: true });
  const [config, source, program] = ["samerun.toml", name, "player"].map((file) => path.join(folder, file));
  fs.writeFileSync(config, `[game.g]\nc = "${name}"\ninput = { dx = { min = -1, max = 1 }, act = { type = "bool", pulse = true } }\n`);
  const [[compiler, ...flags], game] = [BUILDS[name], readToml(config).game.g];
  output(compiler, ["-O2", "-DSAMERUN_PROGRAM", `-I${path.join(ROOT, "sdk/include")}`, ...flags, source, "-o", program, "-lm"]);
  const play = (/** @type {string} */ caseFile) => {
    const run = JSON.parse(fs.readFileSync(caseFile, "utf8"));
    const steps = [...inputsOf(game, run)].flatMap((input, tick) => [`step ${JSON.stringify(input)}`, ...(tick % 10 === 9 ? ["checksum"] : [])]);
    const replies = output(program, [], `${['hello {"game":"g"}', `init ${JSON.stringify(run.setup)}`, "checksum", ...steps].join("\n")}\n`);
    return [...replies.matchAll(/ok (\d+)$/gm)].map(([, digits], at) => ({ tick: 10 * at, checksum: Number(digits) }));
  };
  const line = 1 + fs.readFileSync(source, "utf8").split("\n").findIndex((text) => text.includes("at fault"));
  const start = { format: 1, game: "g", setup: { seed: 7 }, ticks: 0, tape: [] };
  return { config, runtime: "native", game, start, place: `${name}:${line}`, play };
}

/** @param {string} samerun @param {Bench} bench @param {Log} log @param {string[]} flags */
function replay(samerun, { config, runtime }, log, flags) {
  forgetRepros();
  fs.writeFileSync(LOG, log.map((row) => `${JSON.stringify(row)}\n`).join(""));
  const started = performance.now();
  const [finding] = JSON.parse(output(samerun, ["replay", CASE, "--against", LOG, "--config", config, "--runtime", runtime, "--json", ...flags])).findings;
  return { finding, took: (performance.now() - started) / 1000 };
}

/** Plays random cases until the player's log differs from samerun's run. @param {string} samerun @param {Bench} bench */
function firstDesync(samerun, bench) {
  for (let seed = 0; seed < MOST_CASES; seed++) {
    // After the witness itself, other seeds where the setup has one, and ever longer runs.
    const { start, game } = bench;
    const setup = typeof start.setup.seed === "number" ? { ...start.setup, seed: start.setup.seed + seed } : start.setup;
    const ticks = Math.min(game.ticks ?? Infinity, start.ticks + TICKS * (1 + ((seed >> 2) % 10)));
    fs.writeFileSync(CASE, JSON.stringify(randomPlay(game, { ...start, setup }, ticks, seededRandom(seed))));
    const log = bench.play(CASE);
    const { finding, took } = replay(samerun, bench, log, []);
    if (finding) return { log, finding, took };
  }
  throw new Error(`${bench.place}: none of ${MOST_CASES} cases shows the fault`);
}

/** One to all of the checksums from some tick on are replaced, raised by 1, or have a bit flipped.
 * @param {Log} log @param {() => number} random */
function tampered(log, random) {
  const below = (/** @type {number} */ end) => Math.floor(random() * end);
  const [first, way, bit] = [below(log.length), below(3), below(32)];
  const end = random() < 0.5 ? first + 1 : log.length;
  const change = (/** @type {number} */ own) => [below(2 ** 32), own + 1, own ^ (1 << bit)][way] >>> 0;
  return log.map((row, at) => (at >= first && at < end ? { ...row, checksum: change(row.checksum) } : row));
}

await runScript(() => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      tampered: { type: "string", default: "100" },
      "tampered-time": { type: "string", default: "35s" },
      samerun: { type: "string", default: DEFAULT_BINARY },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const [forgeries, forgeryTime] = [wholeNumber("--tampered", values.tampered, 0), seconds("--tampered-time", values["tampered-time"])];
  const scripts = chooseFaults([], {}).filter(({ row, line }) => row in HABITS && line);
  /** @type {[string, () => Bench][]} */
  const all = scripts.map((fault) => [fault.name, () => inScript(fault)]);
  for (const name of /** @type {(keyof BUILDS)[]} */ (Object.keys(BUILDS))) all.push([name, () => compiled(name)]);
  const chosen = all.filter(([name]) => positionals.length === 0 || positionals.includes(name));
  if (chosen.length === 0) throw new Error(`the names are ${all.map(([name]) => name).join(", ")}`);

  const page = new Page("evidence", "From a player's checksums to the line");
  page.table(["fault", "first differing tick", "reproduced", "line", "seconds", "tampered logs", "of those explained"]);
  const rows = chosen.map(([name, prepare], position) => {
    const [bench, random] = [prepare(), seededRandom(position)];
    const { log, finding, took } = firstDesync(values.samerun, bench);
    const namesLine = finding.causes.some((/** @type {any} */ { file, line }) => `${file}:${line}` === bench.place);
    const count = Math.floor((forgeries + position) / chosen.length);
    const forged = Array.from({ length: count }, () => replay(values.samerun, bench, tampered(log, random), ["--time", `${forgeryTime}s`]).finding);
    const explained = forged.filter((own) => !own || own.evidence.confirmed || own.causes.some((/** @type {any} */ cause) => cause.confirmed)).length;
    const reproduced = finding.evidence.confirmed ? `by ${finding.condition}` : finding.evidence.reproduced ? "in part" : "no";
    page.row([name, `${finding.tick}`, reproduced, namesLine ? "named" : "not named", took.toFixed(1), `${count}`, `${explained}`]);
    return { isSolved: finding.evidence.confirmed && namesLine && took <= MOST_SECONDS, explained };
  });
  const [solved, explained] = [rows.filter(({ isSolved }) => isSolved).length, rows.reduce((sum, row) => sum + row.explained, 0)];
  page.say("", `${solved} of ${rows.length} were reproduced with the right line within ${MOST_SECONDS} s. ${explained} of ${forgeries} tampered logs were explained.`);
  page.save();
  return solved >= LEAST_SHARE * rows.length && explained === 0 ? 0 : 1;
});
