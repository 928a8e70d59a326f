// The floors of rogue, and who stands where. The rules are in ../rules/rogue.md.

/** @typedef {import("./rogue.js").Game} Game */
/** @typedef {{ x: number, y: number }} Point */

export const WIDTH = 13;
export const HEIGHT = 9;

const CORNERS = [
  { x: 1, y: 1 },
  { x: 11, y: 1 },
  { x: 1, y: 7 },
  { x: 11, y: 7 },
];

/** The squared distance. @param {Point} a @param {Point} b */
export function distance(a, b) {
  const dx = a.x - b.x;
  const dy = a.y - b.y;
  return dx * dx + dy * dy;
}

/** @param {Game} game */
export function stairs(game) {
  return CORNERS[game.layouts[game.floor - 1] >>> 30];
}

/** @param {Game} game @param {number} x @param {number} y */
export function isWall(game, x, y) {
  if (x <= 0 || y <= 0 || x >= WIDTH - 1 || y >= HEIGHT - 1) return true;
  if (x % 2 || y % 2) return false;
  const pillar = (y / 2 - 1) * 5 + (x / 2 - 1);
  return Boolean(game.layouts[game.floor - 1] & (1 << pillar));
}

/** @param {Game} game @returns {Point[]} */
export function everyone({ heroes, enemies, boss }) {
  return boss ? [...heroes, ...enemies, boss] : [...heroes, ...enemies];
}

/** @param {Game} game @param {number} x @param {number} y */
export function isFree(game, x, y) {
  const isHere = (/** @type {Point | null} */ actor) => actor?.x === x && actor.y === y;
  return !(isWall(game, x, y) || game.heroes.some(isHere) || game.enemies.some(isHere) || isHere(game.boss));
}

/** Moves an actor by one step if the way is free, and says whether it was.
 * @param {Game} game @param {Point} actor @param {number} dx @param {number} dy */
export function tryStep(game, actor, dx, dy) {
  if (!isFree(game, actor.x + dx, actor.y + dy)) return false;
  actor.x += dx;
  actor.y += dy;
  return true;
}

/** The free cell nearest a point. Ties take the lower index.
 * @param {Game} game @param {Point} point @returns {Point} */
export function spawnNear(game, point) {
  if (isFree(game, point.x, point.y)) return { x: point.x, y: point.y };
  let best = point;
  let least = Infinity;
  for (let y = 1; y < HEIGHT - 1; y++) {
    for (let x = 1; x < WIDTH - 1; x++) {
      const gap = distance({ x, y }, point);
      if (gap < least && isFree(game, x, y)) {
        best = { x, y };
        least = gap;
      }
    }
  }
  return best;
}
