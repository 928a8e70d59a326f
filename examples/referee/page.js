// A client of `samerun serve`: take a token, play, submit the receipt, show the board, race a ghost.

import { GAME, element, play } from "./play.js";
import { Failure, ask } from "./referee.js";
import { forgetRun, keepName, keepRun, storedName, unsentRuns } from "./stored.js";

/** @typedef {import("./stored.js").Receipt} Receipt */

const BOARD = `/v1/games/${GAME.name}/boards/daily`;
const [FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS] = [2, 60];

/** For the referee's error codes and flags. @type {Record<string, string>} */
const PLAIN_WORDS = {
  unreachable: "The referee is not answering.",
  busy: "The referee is busy.",
  refresh: "The game has been updated. Reload the page.",
  token_expired: "The run is too old to be sent.",
  rate_limited: "That was too many runs at once.",
  burst_limited: "That was too many runs at once.",
  daily_limit: "You have played all of today's runs.",
  slow: "It came too late to be ranked.",
  copied_tape: "Someone has already played exactly that run, so it is not ranked.",
};

const [nameField, button] = [element("input"), element("form button")];
/** What the button does now. Nothing, while the page is busy. @type {(() => void) | undefined} */
let onPress;

/** Writes over the field, where the player is looking. Names only ever reach the page as `textContent`.
 * @param {string} text */
const say = (text) => (element("#status").textContent = text);

/** @param {number} seconds @returns {Promise<void>} */
const sleep = (seconds) => new Promise((wake) => void setTimeout(wake, 1000 * seconds));

/** @param {string} label @param {() => void} [action] Without one, the button is off. */
function offer(label, action) {
  [onPress, button.textContent, button.disabled] = [action, label, !action];
  for (const race of element("tbody").querySelectorAll("button")) race.disabled = action !== startAlone;
}

/** @param {string} label @returns {Promise<void>} */
const pressed = (label) => new Promise((go) => offer(label, go));

/** @param {unknown} error */
function explain(error) {
  if (!(error instanceof Failure)) return `Something went wrong: ${error}`;
  if (error.code === "bad_name") return `That name was refused: ${error.message}. Choose another.`;
  return PLAIN_WORDS[error.code] ?? `The referee says: ${error.message}.`;
}

/** Does one thing, shows why it failed, and offers the next run. @param {() => Promise<void>} work */
async function attempt(work) {
  offer("Play");
  try {
    await work();
  } catch (error) {
    say(error instanceof Failure && error.code === "unreachable" ? `${explain(error)} Press Play to try again.` : explain(error));
  }
  offer("Play", startAlone);
}

function startAlone() {
  void attempt(start);
}

/** @param {string} [day] Left out, it is today. */
async function showBoard(day) {
  const { period, entries } = await ask(`${BOARD}?limit=10${day ? `&period=${day}` : ""}`);
  element("h2").textContent = `Board of ${period}`;
  element("tbody").replaceChildren();
  for (const { rank, name, score, run } of entries) {
    const row = element("tbody").insertRow();
    for (const text of [rank, name, score]) row.insertCell().textContent = text;
    const race = Object.assign(document.createElement("button"), { textContent: "Race", ariaLabel: `Race ${name}`, disabled: true });
    race.addEventListener("click", () => nameField.reportValidity() && attempt(() => start(run)));
    row.insertCell().append(race);
  }
}

/** @param {number} [ghostRun] */
async function start(ghostRun) {
  const name = nameField.value.trim();
  say("Asking the referee for a run…");
  const ghost = ghostRun === undefined ? undefined : await ask(`/v1/ghosts/${ghostRun}`);
  const started = await ask(`${BOARD}/tokens`, { version: GAME.version, name });
  keepName(name);
  await showBoard(started.period);
  if (ghost && ghost.period !== started.period) return void say("That run is from an earlier day. Press Play for today's game.");
  if (ghost && ghost.version !== GAME.version) return void say("That run was played under other rules, so it cannot be raced.");
  element("#stage").scrollIntoView({ block: "nearest" });
  element("canvas").focus({ preventScroll: true });
  const receipt = await play(started, ghost, async () => {
    for (const count of [3, 2, 1]) {
      say(ghost ? `Racing ${ghost.name} in ${count}` : `Starting in ${count}`);
      await sleep(1);
    }
    say("");
  });
  await submit({ ...receipt, name });
}

/** Keeps the run until the referee has taken it or has refused it for good. @param {Receipt} receipt */
async function submit(receipt) {
  for (let pause = FIRST_RETRY_SECONDS; ; pause = Math.min(2 * pause, LONGEST_RETRY_SECONDS)) {
    const kept = keepRun(receipt) ? "Your run is saved" : "Keep this page open. Your run is waiting";
    offer("Play");
    say("Sending your run…");
    try {
      const run = await ask(`${BOARD}/runs`, receipt);
      forgetRun(receipt);
      return announce(run);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.code === "bad_name") {
        say(`${explain(error)} ${kept}.`);
        await pressed("Send the run");
        receipt = { ...receipt, name: nameField.value.trim() };
      } else if (error.isFinal) {
        forgetRun(receipt);
        throw error;
      } else {
        const seconds = Math.max(pause, error.waitSeconds);
        say(`${explain(error)} ${kept}, and will be sent again ${seconds > 120 ? "later" : `in ${seconds} seconds`}.`);
        await Promise.race([sleep(seconds), pressed("Send now")]);
      }
    }
  }
}

/** @param {{ name: string, score: number, status: string, rank: number | null, flags: string[], period: string, submitted_at: string }} run */
async function announce({ name, score, status, rank, flags, period, submitted_at: submitted }) {
  keepName(name);
  // The run is safe by now, so a board that does not load is no failure of it.
  await showBoard(period).catch(() => {});
  const place = rank === null ? "Your best still stands." : `You are number ${rank}.`;
  const verdict = status === "accepted" ? place : status === "unranked" ? flags.map((flag) => PLAIN_WORDS[flag]).join(" ") : "It will be ranked if it passes a review.";
  const day = submitted.startsWith(period) ? "" : ` It counts for ${period}, when it began. A new day's game is ready.`;
  say(`You scored ${score}. ${verdict}${day}`);
}

element("form").addEventListener("submit", (/** @type {Event} */ event) => {
  event.preventDefault();
  onPress?.();
});

nameField.value = storedName();
await attempt(async () => {
  const unsent = unsentRuns();
  for (const receipt of unsent) await submit(receipt);
  if (unsent.length > 0) return;
  await showBoard();
  say(nameField.value ? "Press Play." : "Type a name, and press Play.");
});
