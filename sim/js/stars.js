// A logic puzzle with levels, dailies and a timed mode. The rules are in ../rules/stars.md.

import { fnv1a, levelSeed } from "./generators.js";
import { makeBoard } from "./stars-board.js";

/** @typedef {"level" | "daily" | "blitz" | "shared"} Mode */
/** @typedef {{ mode: Mode, level: number, day: string, code: bigint }} Setup */
/** @typedef {{ tap: number, hint: boolean, submit: boolean }} Input */
/** @typedef {ReturnType<typeof init>} Game */

const TICKS_PER_SECOND = 10;
const MAX_HINTS = 2;
const DAILY_SIZES_FROM_SUNDAY = [9, 5, 6, 6, 7, 7, 8];

/** @param {string} day @param {number} number */
function blitzBoard(day, number) {
  return makeBoard(fnv1a(`${day}/${number}`), Math.min(5 + Math.floor(number / 2), 8));
}

/** @param {Setup} setup */
function firstBoard({ mode, level, day, code }) {
  switch (mode) {
    case "level":
      return makeBoard(levelSeed(level), 5 + (level % 6));
    case "daily":
      return makeBoard(fnv1a(day), DAILY_SIZES_FROM_SUNDAY[new Date(day).getUTCDay()]);
    case "blitz":
      return blitzBoard(day, 0);
    case "shared": {
      const seed = Number(BigInt.asUintN(32, (code >> 32n) ^ code));
      return makeBoard(seed, 5 + Number(code % 3n));
    }
  }
}

/** The fields that start afresh with each board.
 * @param {import("./stars-board.js").Board} made */
function deal({ solution, ...board }) {
  /** @type {(number | null)[]} */
  const stars = solution.map(() => null);
  return { board, solution, stars, settled: 0, hints: 0, boardTicks: 0 };
}

/** @param {Setup} setup */
export function init(setup) {
  return {
    mode: setup.mode,
    day: setup.day,
    tick: 0,
    ...deal(firstBoard(setup)),
    moves: 0,
    solved: 0,
    mistakes: 0,
    score: 0,
    finished: false,
  };
}

/** @param {Game} game */
function countSettled({ board: { size, zones }, stars }) {
  const isSettled = (/** @type {number | null} */ column, /** @type {number} */ row) =>
    column !== null &&
    stars.every((otherColumn, otherRow) => {
      if (otherColumn === null || otherRow === row) return true;
      if (otherColumn === column) return false;
      if (Math.abs(otherRow - row) <= 1 && Math.abs(otherColumn - column) <= 1) return false;
      return zones[otherRow * size + otherColumn] !== zones[row * size + column];
    });
  return stars.filter(isSettled).length;
}

/** @param {Game} game @param {number} row @param {number | null} column */
function moveStar(game, row, column) {
  game.stars[row] = column;
  game.moves++;
  game.settled = countSettled(game);
}

/** @param {Game} game */
function boardPoints({ board, hints, boardTicks }) {
  const worth = 8 * board.size * board.size;
  const bonus = hints === 0 ? 50 : 0;
  const seconds = Math.floor(boardTicks / TICKS_PER_SECOND);
  return Math.max(10, worth - (worth / 4) * hints + bonus - seconds);
}

/** @param {Game} game */
function handIn(game) {
  const blitz = game.mode === "blitz";
  if (game.settled < game.board.size) {
    game.mistakes++;
    if (blitz) Object.assign(game, { score: 0, finished: true });
    return;
  }
  const streakBonus = 25 * game.solved;
  game.score += boardPoints(game) + streakBonus;
  game.solved++;
  if (blitz) Object.assign(game, deal(blitzBoard(game.day, game.solved)));
  else game.finished = true;
}

/** @param {Game} game @param {Input} input */
export function step(game, { tap, hint, submit }) {
  game.tick++;
  game.boardTicks++;

  const row = Math.floor(tap / 10);
  const column = tap % 10;
  if (tap >= 0 && row < game.board.size && column < game.board.size) {
    moveStar(game, row, game.stars[row] === column ? null : column);
  }

  if (hint && game.hints < MAX_HINTS) {
    const wrongRow = game.solution.findIndex((right, at) => game.stars[at] !== right);
    if (wrongRow !== -1) {
      game.hints++;
      moveStar(game, wrongRow, game.solution[wrongRow]);
    }
  }

  if (submit && !game.stars.includes(null)) handIn(game);
}

/** @param {Game} game */
export function state(game) {
  return { ...game, solution: undefined };
}

/** @param {Game} game */
export function over(game) {
  return game.finished || game.tick >= (game.mode === "blitz" ? 180 * TICKS_PER_SECOND : 2400);
}

/** @param {Game} game */
export function save(game) {
  return JSON.stringify(game);
}

/** @param {string} saved @returns {Game} */
export function load(saved) {
  return JSON.parse(saved);
}

/** @param {Game} game */
export function invariant(game) {
  const { size } = game.board;
  if (game.stars.length !== size || game.stars.some((column) => (column ?? 0) >= size)) {
    throw new Error("a star is off the board");
  }
  if (game.settled !== countSettled(game)) throw new Error("`settled` is out of date");
  if (game.hints > MAX_HINTS) throw new Error(`${game.hints} hints were used on one board`);
}

/** @param {Game} game */
export function draw({ board: { size, zones }, stars }) {
  return [
    ...zones.map((zone, cell) => ({
      kind: "rect",
      x: cell % size,
      y: Math.floor(cell / size),
      w: 0.96,
      h: 0.96,
      color: `hsl(${zone * 36} 60% 75%)`,
    })),
    ...stars.flatMap((column, row) =>
      column === null ? [] : { kind: "circle", x: column + 0.48, y: row + 0.48, r: 0.3, color: "#222" },
    ),
  ];
}
