// Drive two laps of a ring, and never leave the road.

/** Sixteen headings, from whole numbers so that no maths library takes part. */
export const HEADINGS = [8, 7, 6, 3, 0, -3, -6, -7, -8, -7, -6, -3, 0, 3, 6, 7].map((x, at, all) => [x / 8, all[(at + 12) % 16] / 8]);

export const init = () => ({ x: 150, y: 0, heading: 16, speed: 0, gates: 0, score: 0, off: false });

/** @param {ReturnType<typeof init>} game @param {{ pedal: number, steer: number }} input */
export function step(game, { pedal, steer }) {
  game.speed = Math.max(0, Math.min(3, game.speed + pedal / 8));
  game.heading = (game.heading + steer + 64) % 64;
  const [dx, dy] = HEADINGS[game.heading >> 2];
  game.x += dx * game.speed;
  game.y += dy * game.speed;
  const radius = Math.sqrt(game.x * game.x + game.y * game.y);
  game.off = radius < 132 || radius > 168;
  const quarter = game.y >= 0 ? Number(game.x < 0) : 2 + Number(game.x >= 0);
  if (quarter !== (game.gates + 1) % 4) return;
  if (++game.gates % 4 === 0) game.score += 100 * (game.gates / 4);
}

/** @param {ReturnType<typeof init>} game */
export const over = (game) => game.off || game.gates === 8;
