// A client of `samerun serve`: take a token, play, submit the receipt, show the board, race a ghost.

import { Recorder, inputsOf, transcriptHash } from "../../sdk/js/recorder.js";
import * as snake from "../../sim/js/snake.js";

/** The rules that this page plays by, as samerun.toml declares them. */
const GAME = {
  name: "snake",
  version: 1,
  ticks: 4000,
  tick_rate: 10,
  input: { turn: { one_of: ["none", "up", "down", "left", "right"], pulse: true } },
};
const BOARD = `/v1/games/${GAME.name}/boards/daily`;
const PIXELS_PER_UNIT = 4;
const GET_READY_MS = 1000;

/** @typedef {{ name: string, game: snake.Game, inputs: Generator<any, void> }} Ghost */

/** @param {string} selector @returns {any} */
const element = (selector) => document.querySelector(selector);

/** Players' names only ever reach the page as `textContent`. @param {string} text */
const say = (text) => (element("#status").textContent = text);

/** Turns that were pressed and not yet played, while a run is on. @type {string[] | undefined} */
let turns;
let isBusy = false;
let login = { referee: "", pass: "" };

/** @param {string} address @param {RequestInit} [request] */
async function fetchJson(address, request) {
  const answer = await fetch(address, request);
  const body = await answer.json();
  if (!answer.ok) throw new Error(body.message);
  return body;
}

/** @param {string} path @param {object} [body] */
function ask(path, body) {
  const post = { method: "POST", headers: { authorization: `Bearer ${login.pass}` }, body: JSON.stringify(body) };
  return fetchJson(login.referee + path, body && post);
}

async function logIn() {
  login = await fetchJson("/login", { method: "POST" });
}

/** Does one thing at a time, and shows why it failed. @param {() => Promise<void>} work */
async function attempt(work) {
  if (isBusy) return;
  isBusy = true;
  try {
    await work();
  } catch (error) {
    say(`Sorry: ${error instanceof Error ? error.message : error}`);
  }
  isBusy = false;
}

async function showBoard() {
  const { period, entries } = await ask(`${BOARD}?limit=10`);
  element("h2").textContent = `Board of ${period}`;
  element("tbody").replaceChildren();
  for (const { rank, name, score, run } of entries) {
    const row = element("tbody").insertRow();
    for (const text of [rank, name, score]) row.insertCell().textContent = text;
    const race = Object.assign(document.createElement("button"), { textContent: "Race", ariaLabel: `Race ${name}` });
    race.addEventListener("click", () => attempt(() => start(run)));
    row.insertCell().append(race);
  }
}

/** @param {number} run @returns {Promise<Ghost>} */
async function fetchGhost(run) {
  const receipt = await ask(`/v1/ghosts/${run}`);
  if (receipt.version !== GAME.version) throw new Error("that run was played under other rules");
  return { name: receipt.name, game: snake.init(receipt.setup), inputs: inputsOf(GAME, receipt) };
}

/** @param {number} [ghostRun] */
async function start(ghostRun) {
  element("#resend").hidden = true;
  await logIn();
  const ghost = ghostRun === undefined ? undefined : await fetchGhost(ghostRun);
  const { token, setup } = await ask(`${BOARD}/tokens`, { version: GAME.version });
  const [game, recorder] = [snake.init(setup), new Recorder(GAME, setup)];
  say(ghost ? `Racing ${ghost.name}.` : "Playing.");
  element("canvas").focus();
  await play(game, recorder, ghost);
  const receipt = recorder.receipt({ token, claimed_score: game.score }, "tuples");
  await submit({ ...receipt, transcript_sha256: await transcriptHash(receipt.tape) });
}

/** @param {snake.Game} game @param {Recorder} recorder @param {Ghost} [ghost] @returns {Promise<void>} */
async function play(game, recorder, ghost) {
  let ticks = 0;
  turns = [];
  draw(game, ghost);
  await new Promise((go) => setTimeout(go, GET_READY_MS));
  return new Promise((finish) => {
    const timer = setInterval(() => {
      snake.step(game, recorder.tick({ turn: turns?.shift() }));
      const next = ghost?.inputs.next();
      if (ghost && next?.done === false) snake.step(ghost.game, next.value);
      draw(game, ghost);
      if (snake.over(game) || ++ticks === GAME.ticks) {
        clearInterval(timer);
        turns = undefined;
        finish();
      }
    }, 1000 / GAME.tick_rate);
  });
}

/** Sending a run twice is safe. If its name was refused, it may be sent under another.
 * @param {object} receipt */
async function submit(receipt) {
  const resend = element("#resend");
  resend.onclick = () => attempt(() => submit(receipt));
  const sent = ask(`${BOARD}/runs`, { ...receipt, name: element("input").value });
  resend.hidden = await sent.then(() => true, () => false);
  const { score, status, rank, flags } = await sent;
  await showBoard();
  const accepted = rank === null ? "Your best still stands." : `You are number ${rank}.`;
  say(`The replay scored ${score}. ${status === "accepted" ? accepted : `It is ${status}: ${flags.join(", ")}.`}`);
}

/** @param {snake.Game} game @param {Ghost} [ghost] */
function draw(game, ghost) {
  const pen = element("canvas").getContext("2d");
  pen.setTransform(PIXELS_PER_UNIT, 0, 0, PIXELS_PER_UNIT, 0, 0);
  const [ground, ...pieces] = snake.draw(game);
  const shade = ghost ? snake.draw({ ...ghost.game, food: null }).slice(1) : [];
  for (const { x, y, w, h, color } of [ground, ...shade.map((shape) => ({ ...shape, color: "#64748b" })), ...pieces]) {
    pen.fillStyle = color;
    pen.fillRect(x, y, w, h);
  }
  element("#scores").textContent = `Score ${game.score}${ghost ? `, ghost ${ghost.game.score}` : ""}`;
}

/** A short queue, so that two quick presses make two turns. @param {string} direction */
function turn(direction) {
  if (turns && turns.length < 3) turns.push(direction);
}

addEventListener("keydown", (event) => {
  if (!turns || !event.key.startsWith("Arrow")) return;
  event.preventDefault();
  if (!event.repeat) turn(event.key.slice("Arrow".length).toLowerCase());
});
for (const button of element("#turns").children) button.addEventListener("click", () => turn(button.value));
element("form").addEventListener("submit", (/** @type {Event} */ event) => {
  event.preventDefault();
  attempt(start);
});

await attempt(async () => {
  await logIn();
  await showBoard();
  say("Ready.");
});
