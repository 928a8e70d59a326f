// Each tick plays one of the legal moves. The state is the library's own object, BigInts and all.
import { Chess } from "chess.js";

export const init = () => new Chess();

export function step(chess, input) {
  const moves = chess.moves();
  chess.move(moves[input.choice % moves.length]);
}

export const over = (chess) => chess.isGameOver();
