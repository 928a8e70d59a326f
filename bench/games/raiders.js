// Shoot down two waves of raiders, which march, sink and drop bombs.
import { draw } from "./random.js";

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ rng: number, ship: number, shot: Point | null, raiders: Point[], bombs: Point[], march: number, wave: number, score: number, dead: boolean }} Game */

const newWave = () => Array.from({ length: 18 }, (_, at) => ({ x: 10 + 16 * (at % 6), y: 10 + 12 * Math.floor(at / 6) }));

/** @param {{ seed: number }} setup @returns {Game} */
export const init = ({ seed }) => ({
  rng: seed,
  ship: 80,
  shot: null,
  raiders: newWave(),
  bombs: [],
  march: 0.5,
  wave: 1,
  score: 0,
  dead: false,
});

/** @param {Game} game @param {{ slide: number, fire: boolean }} input */
export function step(game, { slide, fire }) {
  game.ship = Math.max(0, Math.min(160, game.ship + 2 * slide));
  const turns = game.raiders.some(({ x }) => x + game.march < 0 || x + game.march > 160);
  if (turns) game.march = -game.march;
  for (const raider of game.raiders) [raider.x, raider.y] = [raider.x + game.march, raider.y + (turns ? 6 : 0)];
  if (draw(game, 14) === 0) game.bombs.push({ ...game.raiders[draw(game, game.raiders.length)] });
  game.bombs = game.bombs.filter((bomb) => (bomb.y += 2) < 130);
  game.dead = game.raiders.some(({ y }) => y > 115) || game.bombs.some(({ x, y }) => y > 120 && Math.abs(x - game.ship) < 7);
  const shot = game.shot ?? (fire ? { x: game.ship, y: 120 } : null);
  if (!shot) return;
  shot.y -= 4;
  const hit = game.raiders.findIndex(({ x, y }) => Math.abs(x - shot.x) < 5 && Math.abs(y - shot.y) < 5);
  game.shot = hit < 0 && shot.y > 0 ? shot : null;
  if (hit < 0) return;
  game.raiders.splice(hit, 1);
  game.score += 10;
  if (game.raiders.length > 0) return;
  game.score += 100 * game.wave++;
  game.raiders = newWave();
}

/** @param {Game} game */
export const over = (game) => game.dead || game.wave > 2;
