// A tape reads as a game of chess: "e4", "Nf6". The state is the library's own object, BigInts and all.
import { Chess } from "chess.js";

export const init = () => new Chess();
export const moves = (chess) => chess.moves();

export function step(chess, { move }) {
  if (move) chess.move(move);
}

export const over = (chess) => chess.isGameOver();
