// What a tick costs with each language's recorder, on one state of 50 entities with four numbers each.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { Checkpoints } from "../sdk/js/checkpoints.js";
import { Recorder } from "../sdk/js/recorder.js";
import { Page, runScript } from "./script.js";
import { ROOT, SCRATCH } from "./suite.js";

const TICKS = 60000;
/** The ticks between digests, and the states kept. */
const SETTINGS = [[TICKS, 0], [60, 0], [60, 120]];

/** In microseconds. @param {number} every @param {number} recent */
function inJavaScript(every, recent) {
  const state = { entities: Array.from({ length: 50 }, (_, id) => ({ id, hp: 100, x: id / 3, y: id / 7 })) };
  const [recorder, checkpoints] = [new Recorder({ name: "g", input: { dx: "i32" } }, {}), new Checkpoints({ every, recent })];
  const started = performance.now();
  for (let tick = 0; tick < TICKS; tick++) {
    state.entities[tick % 50].x += recorder.tick({ dx: (tick >> 3) % 3 }).dx;
    checkpoints.add(tick, state);
  }
  return (1000 * (performance.now() - started)) / TICKS;
}

await runScript(() => {
  const program = path.join(SCRATCH, "recorder");
  fs.mkdirSync(SCRATCH, { recursive: true });
  execFileSync("cc", ["-O2", "-Isdk/include", "bench/native/recorder.c", "-o", program], { cwd: ROOT });
  /** @type {(command: string[]) => (every: number, recent: number) => number} */
  const timed = ([own, ...words]) => (every, recent) => Number(execFileSync(own, [...words, ...[TICKS, every, recent].map(String)], { cwd: ROOT }));
  const inRust = timed(["cargo", "run", "--quiet", "--release", "--example", "recorder", "--"]);

  // The first figure would otherwise include compiling the code.
  inJavaScript(60, 1);

  const page = new Page("recorders", "Microseconds a tick for a recorder");
  page.table(["recorder", "the tape", "and a digest every 60 ticks", "and the last 120 states"]);
  for (const [name, time] of Object.entries({ "JavaScript, on node": inJavaScript, Rust: inRust, C: timed([program]) })) {
    page.row([name, ...SETTINGS.map(([every, recent]) => time(every, recent).toFixed(2))]);
  }
  page.save();
  return 0;
});
