/** A number from 0 to below `end`, from the generator in a game.
 * @param {{ rng: number }} game @param {number} end */
export function draw(game, end) {
  game.rng = (Math.imul(game.rng, 1103515245) + 12345) >>> 0;
  return (game.rng >>> 10) % end;
}
