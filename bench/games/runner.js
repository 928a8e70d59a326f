// Run to the flag over pits and past spikes.

const FLAG = 4000;

/** What lies on the ground at a place: 0 for nothing, 1 for a pit and 2 for spikes.
 * @param {number} seed @param {number} x */
export function ground(seed, x) {
  const hash = Math.imul(Math.floor(x / 120) + (seed % 1000), 0x9e3779b1) >>> 24;
  const from = 30 + (hash % 32);
  return x > 120 && x % 120 >= from && x % 120 < from + 36 ? 1 + (hash >> 7) : 0;
}

/** @param {{ seed: number }} setup */
export const init = ({ seed }) => ({ seed, x: 10, y: 0, vx: 0, vy: 0, dead: false, score: 0 });

/** @param {ReturnType<typeof init>} game @param {{ run: number, jump: boolean }} input */
export function step(game, { run, jump }) {
  const below = ground(game.seed, game.x);
  if (game.y === 0 && below !== 1 && jump) game.vy = 9;
  game.vx = Math.max(-3, Math.min(3, game.vx + (run || -Math.sign(game.vx)) / 2));
  game.x = Math.max(0, game.x + game.vx);
  const wasAbove = game.y >= 0;
  game.y += --game.vy;
  if (game.y <= 0 && wasAbove && ground(game.seed, game.x) !== 1) [game.y, game.vy] = [0, 0];
  game.dead = game.y < -20 || (game.y === 0 && ground(game.seed, game.x) === 2);
  if (game.x >= FLAG) game.score = 500 + Math.floor(game.y / 4);
}

/** @param {ReturnType<typeof init>} game */
export const over = (game) => game.dead || game.score !== 0;
