// One run of the game, through the recorder and beside a ghost.

import { Recorder, inputsOf, transcriptHash } from "../../sdk/js/recorder.js";
import * as snake from "../../sim/js/snake.js";

/** The rules that this page plays by, as samerun.toml declares them. */
export const GAME = {
  name: "snake",
  version: 1,
  ticks: 4000,
  tick_rate: 10,
  input: { turn: { one_of: ["none", "up", "down", "left", "right"], pulse: true } },
};
const PIXELS_PER_UNIT = 4;
const GHOST_COLOUR = "#64748b";

/** @param {string} selector @returns {any} */
export const element = (selector) => document.querySelector(selector);

/** Turns that were pressed and not yet played, while a run is on. @type {string[] | undefined} */
let turns;

/** Gives the receipt. `countDown` runs once the field is drawn, and before the first tick.
 * @param {{ token: string, setup: any }} start @param {any} ghostReceipt @param {() => Promise<void>} countDown */
export async function play({ token, setup }, ghostReceipt, countDown) {
  const [game, recorder] = [snake.init(setup), new Recorder(GAME, setup)];
  const ghost = ghostReceipt && { game: snake.init(ghostReceipt.setup), inputs: inputsOf(GAME, ghostReceipt) };
  turns = [];
  draw(game, ghost?.game);
  await countDown();
  // Of the keys that were pressed in the countdown, the last is the one that is meant.
  turns = turns.slice(-1);
  await new Promise((finish) => {
    let ticks = 0;
    const timer = setInterval(() => {
      snake.step(game, recorder.tick({ turn: turns?.shift() }));
      const next = ghost?.inputs.next();
      if (next?.done === false) snake.step(ghost.game, next.value);
      draw(game, ghost?.game);
      if (snake.over(game) || ++ticks === GAME.ticks) finish(clearInterval(timer));
    }, 1000 / GAME.tick_rate);
  });
  turns = undefined;
  const receipt = recorder.receipt({ token, claimed_score: game.score }, "tuples");
  return { ...receipt, token, transcript_sha256: await transcriptHash(receipt.tape) };
}

/** @param {snake.Game} game @param {snake.Game} [ghost] */
function draw(game, ghost) {
  const pen = element("canvas").getContext("2d");
  pen.setTransform(PIXELS_PER_UNIT, 0, 0, PIXELS_PER_UNIT, 0, 0);
  const [ground, ...pieces] = snake.draw(game);
  const shade = ghost ? snake.draw({ ...ghost, food: null }).slice(1) : [];
  for (const { x, y, w, h, color } of [ground, ...shade.map((shape) => ({ ...shape, color: GHOST_COLOUR })), ...pieces]) {
    pen.fillStyle = color;
    pen.fillRect(x, y, w, h);
  }
  element("#scores").textContent = `Score ${game.score}${ghost ? `, ghost ${ghost.score}` : ""}`;
}

/** A short queue, so that two quick presses make two turns. @param {string} direction */
function turn(direction) {
  turns &&= [...turns, direction].slice(-3);
}

addEventListener("keydown", (event) => {
  if (!turns || !event.key.startsWith("Arrow")) return;
  event.preventDefault();
  if (!event.repeat) turn(event.key.slice("Arrow".length).toLowerCase());
});
for (const button of element("#turns").children) button.addEventListener("pointerdown", () => turn(button.value));
