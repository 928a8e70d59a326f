// Hop over ten lanes of traffic, five times, with one life.
import { draw } from "./random.js";

/** @type {Record<string, number[]>} */
const HOPS = { none: [0, 0], up: [0, 1], down: [0, -1], left: [-1, 0], right: [1, 0] };

/** @param {{ seed: number }} setup */
export function init({ seed }) {
  const generator = { rng: seed };
  const lanes = Array.from({ length: 10 }, (_, lane) => ({ offset: draw(generator, 60), speed: (1 + draw(generator, 3)) * (lane % 2 ? 1 : -1) }));
  return { lanes, column: 6, row: 0, rest: 0, homes: 0, score: 0, hit: false };
}

/** @param {ReturnType<typeof init>} game @param {{ hop: string }} input */
export function step(game, { hop }) {
  for (const lane of game.lanes) lane.offset = (lane.offset + lane.speed + 60) % 60;
  if (game.rest > 0) game.rest--;
  else if (hop !== "none") {
    game.column = Math.max(0, Math.min(12, game.column + HOPS[hop][0]));
    game.row = Math.max(0, game.row + HOPS[hop][1]);
    game.rest = 3;
  }
  const lane = game.lanes[game.row - 1];
  game.hit = lane !== undefined && (game.column * 10 + lane.offset) % 60 < 22;
  if (game.row <= game.lanes.length) return;
  game.score += ++game.homes === 5 ? 1050 : 50;
  game.row = 0;
}

/** @param {ReturnType<typeof init>} game */
export const over = (game) => game.hit || game.homes === 5;
