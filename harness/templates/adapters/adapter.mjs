// Connects samerun to your game. Fill in the three hooks, then delete the `throw` at the end.
// Import the files that hold the rules, if the package's entry also opens a window or starts a loop.
// PROJECT_LINES

/** @typedef {{ score: number }} Game */

/**
 * Starts a game from the setup alone, whatever ran before. Draw random numbers from `_setup.seed`.
 * @param {{ seed: number }} _setup
 * @returns {Game}
 */
export function init(_setup) {
  return { score: 0 };
}

/**
 * Advances the game in place by one tick.
 * @param {Game} _game
 * @param {{ dx: number, fire: boolean }} _input as samerun.toml declares it
 */
export function step(_game, _input) {}

/**
 * What must match on every runtime: data, with no functions and no cycles.
 * @param {Game} game
 */
export const state = (game) => ({ score: game.score });

throw new Error("fill in the adapter's hooks, then delete this line");
