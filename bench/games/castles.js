// A drill of twelve moves a side on chess.js, which scores castling. It scores double once both sides have.
import { Chess } from "chess.js";

export const init = () => ({ fen: new Chess().fen(), castled: 0, score: 0 });

/** @param {ReturnType<typeof init>} game */
export const moves = (game) => new Chess(game.fen).moves();

/** @param {ReturnType<typeof init>} game @param {{ move: string | null }} input */
export function step(game, { move }) {
  if (!move) return;
  const chess = new Chess(game.fen);
  chess.move(move);
  game.fen = chess.fen();
  if (move.startsWith("O-O")) game.score += 10 * ++game.castled;
}
