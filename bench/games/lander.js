// Land softly on three pads in turn, on one tank each.
import { draw } from "./random.js";

/** @param {{ rng: number }} game */
const approach = (game) => ({ x: 200, y: 300, vx: 0, vy: 0, fuel: 260, pad: 40 + draw(game, 320) });

/** @param {{ seed: number }} setup */
export function init({ seed }) {
  const generator = { rng: seed };
  return { ship: approach(generator), rng: generator.rng, landings: 0, score: 0, crashed: false };
}

/** @param {ReturnType<typeof init>} game @param {{ main: boolean, side: number }} input */
export function step(game, { main, side }) {
  const { ship } = game;
  const burns = main && ship.fuel > 0;
  ship.fuel -= Number(burns);
  ship.vy += burns ? 0.0625 : -0.0625;
  ship.vx += side / 32;
  ship.x += ship.vx;
  ship.y += ship.vy;
  game.crashed = ship.x < 0 || ship.x > 400 || ship.y > 400;
  if (ship.y > 0) return;
  game.crashed = Math.abs(ship.x - ship.pad) > 12 || ship.vy < -1 || Math.abs(ship.vx) > 0.5;
  if (game.crashed) return;
  game.score += ++game.landings >= 3 ? 200 : 100;
  game.ship = approach(game);
}

/** @param {ReturnType<typeof init>} game */
export const over = (game) => game.crashed || game.landings === 3;
