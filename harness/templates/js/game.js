// A player collects coins on a small board. Replace the rules with calls into your own game.
// Engines round Math.sin and its kin differently; portable-math.js has ones that agree everywhere.

/** @typedef {{ x: number, y: number }} Cell */
/** @typedef {{ random: number, player: Cell, coin: Cell, score: number }} Game */

const SIDE = 8;
const WINNING_SCORE = 10;

/** @param {Game} game */
function randomCell(game) {
  game.random = (Math.imul(game.random, 1664525) + 1013904223) >>> 0;
  return { x: (game.random >>> 16) % SIDE, y: (game.random >>> 24) % SIDE };
}

/** @param {number} place */
const onBoard = (place) => Math.min(Math.max(place, 0), SIDE - 1);

/** @param {{ seed: number }} setup */
export function init(setup) {
  const game = { random: setup.seed, player: { x: 0, y: 0 }, coin: { x: 0, y: 0 }, score: 0 };
  game.coin = randomCell(game);
  return game;
}

/**
 * Advances the game in place by one tick.
 * @param {Game} game
 * @param {{ dx: number, dy: number, dash: boolean }} input
 */
export function step(game, input) {
  const { player, coin } = game;
  const speed = input.dash ? 2 : 1;
  player.x = onBoard(player.x + input.dx * speed);
  player.y = onBoard(player.y + input.dy * speed);
  if (player.x === coin.x && player.y === coin.y) {
    game.score += 1;
    game.coin = randomCell(game);
  }
}

// The hooks below are optional. With no `state` hook, the game itself is what must match.

/** @param {Game} game */
export const over = (game) => game.score >= WINNING_SCORE;

/** @param {Game} game */
export const save = (game) => JSON.stringify(game);

/** @param {string} saved */
export const load = (saved) => JSON.parse(saved);

/** @param {Game} game */
export function invariant({ player }) {
  if (player.x !== onBoard(player.x) || player.y !== onBoard(player.y)) throw new Error("the player left the board");
}

/** @param {Game} game */
export const draw = ({ player, coin }) => [
  { kind: "rect", x: 0, y: 0, w: SIDE, h: SIDE, color: "#223" },
  { kind: "circle", x: coin.x + 0.5, y: coin.y + 0.5, r: 0.3, color: "gold" },
  { kind: "rect", x: player.x, y: player.y, w: 1, h: 1, color: "skyblue" },
];
