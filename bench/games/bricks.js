// Keep a ball in play until the whole wall is down.

/** @param {{ seed: number }} setup */
export const init = ({ seed }) => ({
  paddle: 80,
  ball: { x: 20 + (seed % 120), y: 60, vx: 1, vy: 2 },
  wall: Array.from({ length: 3 }, () => Array(8).fill(1)),
  score: 0,
  lost: false,
});

/** @param {ReturnType<typeof init>} game @param {{ slide: number }} input */
export function step(game, { slide }) {
  const { ball, wall } = game;
  game.paddle = Math.max(0, Math.min(160, game.paddle + 3 * slide));
  if (ball.x + ball.vx < 0 || ball.x + ball.vx >= 160) ball.vx = -ball.vx;
  if (ball.y + ball.vy < 0) ball.vy = -ball.vy;
  ball.x += ball.vx;
  ball.y += ball.vy;
  const [row, column] = [wall[Math.floor(ball.y / 8) - 1], Math.floor(ball.x / 20)];
  if (row?.[column]) {
    row[column] = 0;
    ball.vy = -ball.vy;
    game.score += wall.flat().includes(1) ? 1 : 101;
  }
  if (ball.y < 120) return;
  game.lost = Math.abs(ball.x - game.paddle) > 12;
  [ball.vx, ball.vy] = [(ball.x - game.paddle) / 4 || 0.5, -2];
}

/** @param {ReturnType<typeof init>} game */
export const over = (game) => game.lost || game.score > 100;
