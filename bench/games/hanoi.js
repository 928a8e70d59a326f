// Move five discs to the third peg. A tap on a peg lifts its top disc, or puts down the lifted one.

export const init = () => ({ pegs: [[5, 4, 3, 2, 1], [], []], lifted: 0, taps: 0, score: 0 });

/** @param {ReturnType<typeof init>} game @param {{ peg: number }} input */
export function step(game, { peg }) {
  if (peg === 0) return;
  const discs = game.pegs[peg - 1];
  game.taps++;
  if (game.lifted === 0) game.lifted = discs.pop() ?? 0;
  else if (game.lifted < (discs.at(-1) ?? 9)) {
    discs.push(game.lifted);
    game.lifted = 0;
  }
  if (game.pegs[2].length === 5) game.score = 1000 - game.taps;
}

/** @param {ReturnType<typeof init>} game */
export const over = (game) => game.score > 0;
