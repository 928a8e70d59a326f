// A player's machine, which uses nothing of samerun. It plays a JavaScript game in node with one habit, and prints
// the checksum of every tenth tick.
//
//   node bench/player.js GAME.js CASE.json DECLARATION HABIT

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

import { inputsOf } from "../sdk/js/recorder.js";
import { randomPlay, seededRandom } from "./random-play.js";

const [file, caseFile, declaration, habit] = process.argv.slice(2);
const [game, run] = [JSON.parse(declaration), JSON.parse(readFileSync(caseFile, "utf8"))];
const random = seededRandom(run.ticks + run.tape.length);

/** A library that is one step off for one argument in 16. @param {"atan2" | "pow"} name */
function roundOtherwise(name) {
  const [exact, float] = [Math[name], new Float64Array(2)];
  const [words, salt] = [new Int32Array(float.buffer), Math.floor(random() * 2 ** 31)];
  Math[name] = (a, b) => {
    float.set([a, b]);
    const isOff = words.reduce((hash, word) => Math.imul(hash ^ (hash >>> 15) ^ word, 0x9e3779b1), salt) >>> 28 === 0;
    float[0] = exact(a, b);
    if (isOff && !Number.isInteger(float[0])) words[0] ^= 1;
    return float[0];
  };
}

let source = file;
if (habit === "other-library") {
  roundOtherwise("atan2");
  roundOtherwise("pow");
  source = file.replace(/\.js$/, ".player.js");
  writeFileSync(source, readFileSync(file, "utf8").replace(/(\w+) \*\* (\w+)/g, "Math.pow($1, $2)"));
}
const open = (/** @type {number} */ page) => import(`${pathToFileURL(source)}?${page}`);
let rules = await open(0);

/** @param {any} live @param {any} input */
const advance = (live, input) => rules.over?.(live) || rules.step(live, input);

if (habit === "second-game") {
  const earlier = rules.init(run.setup);
  for (const input of inputsOf(game, randomPlay(game, { ...run, ticks: 0, tape: [] }, 20 + Math.floor(40 * random()), random))) advance(earlier, input);
}

let live = rules.init(run.setup);
const inputs = [...inputsOf(game, run)];
const reconnection = Math.floor(random() * Math.min(30, run.ticks));
for (let tick = 0; ; tick++) {
  if (tick % 10 === 0) console.log(JSON.stringify({ tick, checksum: rules.checksum(live) }));
  if (tick === run.ticks) break;
  if (habit === "reconnects" && tick === reconnection) {
    const saved = rules.save(live);
    rules = await open(1);
    live = rules.load(saved);
  } else if (habit === "rolls-back" && tick > 0 && JSON.stringify(inputs[tick]) !== JSON.stringify(inputs[tick - 1])) {
    // The input comes one to four ticks late, and until then the last one is repeated, as GGPO does.
    const saved = rules.save(live);
    for (let late = 1 + Math.floor(4 * random()); late > 0; late--) advance(live, inputs[tick - 1]);
    live = rules.load(saved);
  }
  advance(live, inputs[tick]);
}
