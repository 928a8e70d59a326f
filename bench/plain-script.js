// What a game's own author would write to play it: no harness, and one call of `state` a tick.
//
//   node bench/plain-script.js MODULE CASES.json
//
// It prints the milliseconds that a tick took, once the first half of the cases has warmed the engine.

import fs from "node:fs";
import { pathToFileURL } from "node:url";

/** @typedef {{ setup: object, picks: number[][] }} Play For each tick and player, which of the legal moves to make as `choice`. */

const game = await import(pathToFileURL(process.argv[2]).href);
/** @type {Play[]} */
const plays = JSON.parse(fs.readFileSync(process.argv[3], "utf8"));

/** @param {Play} play @returns {number} the ticks played */
function run({ setup, picks }) {
  const played = game.init(setup);
  let ticks = 0;
  while (ticks < picks.length && !game.over?.(played)) {
    const inputs = picks[ticks++].map((pick, player) => {
      const moves = game.moves(played, player);
      return { choice: moves[pick % moves.length] ?? null };
    });
    game.step(played, inputs);
    game.state(played);
  }
  return ticks;
}

plays.splice(0, plays.length / 2).forEach(run);
const started = performance.now();
const ticks = plays.reduce((sum, play) => sum + run(play), 0);
console.log((performance.now() - started) / ticks);
