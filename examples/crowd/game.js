// Ten thousand walkers chase a beacon on a grid, and crowded cells wear them down.

const WALKERS = 10_000;
const SIDE = 1024;
const CELL_BITS = 4;
const CELLS = SIDE >> CELL_BITS;

/** @typedef {{ x: number, y: number, vx: number, vy: number, health: number }} Walker */
/** @typedef {{ rng: number, score: number, beacon: { x: number, y: number }, walkers: Walker[] }} Game */

/** @type {(game: Game, below: number) => number} */
function roll(game, below) {
  game.rng = (Math.imul(game.rng, 1664525) + 1013904223) >>> 0;
  return (game.rng >>> 8) % below;
}

/** @type {(game: Game) => Walker} */
const spawn = (game) => ({ x: roll(game, SIDE), y: roll(game, SIDE), vx: 0, vy: 0, health: 100 });

/** @type {(position: number) => number} */
const inside = (position) => Math.max(0, Math.min(SIDE - 1, position));

/** @type {(walker: Walker) => number} */
const cellOf = ({ x, y }) => (y >> CELL_BITS) * CELLS + (x >> CELL_BITS);

/** @param {{ seed: number }} setup */
export function init({ seed }) {
  /** @type {Game} */
  const game = { rng: seed, score: 0, beacon: { x: SIDE / 2, y: SIDE / 2 }, walkers: [] };
  for (let count = 0; count < WALKERS; count++) game.walkers.push(spawn(game));
  return game;
}

/** @type {(game: Game, input: { dx: number, dy: number, repel: boolean }) => void} */
export function step(game, { dx, dy, repel }) {
  const { beacon, walkers } = game;
  beacon.x = inside(beacon.x + 4 * dx);
  beacon.y = inside(beacon.y + 4 * dy);
  const crowding = new Uint16Array(CELLS * CELLS);
  for (const walker of walkers) crowding[cellOf(walker)]++;
  walkers.forEach((walker, index) => {
    const [east, south] = [beacon.x - walker.x, beacon.y - walker.y];
    const pull = (repel ? -0.1 : 0.05) / Math.sqrt(east * east + south * south + 1);
    if (crowding[cellOf(walker)] > 12) walker.health--;
    walker.vx = 0.98 * walker.vx + pull * east;
    walker.vy = 0.98 * walker.vy + pull * south;
    walker.x = inside(walker.x + walker.vx);
    walker.y = inside(walker.y + walker.vy);
    if (walker.health === 0) {
      game.score++;
      walkers[index] = spawn(game);
    }
  });
}

/** @type {(game: Game) => string} */
export const save = (game) => JSON.stringify(game);

/** @type {(saved: string) => Game} */
export const load = (saved) => JSON.parse(saved);
