// Fetch each floor's key and take it to the stairs, in dungeons that rot.js digs.
import { Map as Maps, RNG } from "rot-js";

export const [WIDTH, HEIGHT] = [32, 18];
/** @type {Record<string, number>} */
export const STEPS = { none: 0, up: -WIDTH, right: 1, down: WIDTH, left: -1 };

/** @param {number} seed @param {number} depth */
function dig(seed, depth) {
  RNG.setSeed((seed % 100000) * 10 + depth);
  const tiles = Array(WIDTH * HEIGHT).fill("#");
  new Maps.Digger(WIDTH, HEIGHT, { timeLimit: Infinity }).create((x, y, wall) => (tiles[y * WIDTH + x] = wall ? "#" : "."));
  const floors = tiles.flatMap((tile, at) => (tile === "." ? [at] : []));
  return { tiles: tiles.join(""), at: floors[0], key: floors[floors.length - 1], stairs: floors[floors.length >> 2], hasKey: false };
}

/** @param {{ seed: number }} setup */
export const init = ({ seed }) => ({ seed, depth: 1, score: 0, ...dig(seed, 1) });

/** @param {ReturnType<typeof init>} game @param {{ walk: string }} input */
export function step(game, { walk }) {
  if (game.tiles[game.at + STEPS[walk]] === ".") game.at += STEPS[walk];
  if (game.at === game.key) game.hasKey = true;
  if (game.at !== game.stairs || !game.hasKey) return;
  game.score += 10 * Math.min(game.depth, 5);
  Object.assign(game, dig(game.seed, ++game.depth));
}

/** @param {ReturnType<typeof init>} game */
export const over = (game) => game.depth > 5;
