// Snake on a grid. The rules are in ../rules/snake.md.

import { lcg, lcgSeed } from "./generators.js";

/**
 * @typedef {"up" | "down" | "left" | "right"} Heading
 * @typedef {"wrap" | "wall"} Edges
 * @typedef {object} Game
 * @property {number} rng
 * @property {Edges} edges
 * @property {number[]} body Cell numbers, head first.
 * @property {Heading} heading
 * @property {number | null} food
 * @property {number} hunger Ticks since the last meal.
 * @property {"playing" | "crashed" | "starved" | "won"} status
 * @property {number} score
 */

const COLUMNS = 12;
const ROWS = 10;
const START = [65, 64, 63];

const MOVES = {
  up: { dx: 0, dy: -1, reverse: "down" },
  down: { dx: 0, dy: 1, reverse: "up" },
  left: { dx: -1, dy: 0, reverse: "right" },
  right: { dx: 1, dy: 0, reverse: "left" },
};

/** By tens of length. */
const FOOD_VALUES = [10, 20, 30, 50];

/** @param {{ seed: string, edges: Edges }} setup */
export function init({ seed, edges }) {
  /** @type {Game} */
  const game = {
    rng: lcgSeed(seed),
    edges,
    body: [...START],
    heading: "right",
    food: null,
    hunger: 0,
    status: "playing",
    score: 0,
  };
  placeFood(game);
  return game;
}

/** @param {Game} game */
function placeFood(game) {
  do {
    game.rng = lcg(game.rng);
    const column = game.rng % COLUMNS;
    const row = Math.floor(game.rng / COLUMNS) % ROWS;
    game.food = row * COLUMNS + column;
  } while (game.body.includes(game.food));
}

/** The cell in front of the head, or null at a wall. @param {Game} game */
function cellAhead({ body, heading, edges }) {
  const { dx, dy } = MOVES[heading];
  const x = (body[0] % COLUMNS) + dx;
  const y = Math.floor(body[0] / COLUMNS) + dy;
  if (edges === "wall" && (x < 0 || x >= COLUMNS || y < 0 || y >= ROWS)) return null;
  return ((y + ROWS) % ROWS) * COLUMNS + ((x + COLUMNS) % COLUMNS);
}

/** @param {Game} game @param {{ turn: Heading | "none" }} input */
export function step(game, { turn }) {
  if (turn !== "none" && turn !== MOVES[game.heading].reverse) game.heading = turn;

  const { body } = game;
  const head = cellAhead(game);
  if (head === null || (body.includes(head) && head !== body.at(-1))) {
    game.status = "crashed";
    return;
  }

  body.unshift(head);
  if (head === game.food) {
    eat(game);
  } else {
    body.pop();
    if (++game.hunger === 240) game.status = "starved";
  }
}

/** @param {Game} game */
function eat(game) {
  const { length } = game.body;
  game.score += FOOD_VALUES[Math.min(Math.floor(length / 10), 3)];
  if (game.hunger < 10) game.score += 5;
  game.hunger = 0;
  if (length < COLUMNS * ROWS) {
    placeFood(game);
  } else {
    game.score += 2000;
    game.status = "won";
    game.food = null;
  }
}

/** @param {Game} game */
export function over(game) {
  return game.status !== "playing";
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
export function invariant({ body, food }) {
  const taken = new Uint8Array(COLUMNS * ROWS);
  for (const cell of food === null ? body : [...body, food]) {
    if (!(cell in taken)) throw new Error(`cell ${cell} is off the board`);
    if (taken[cell]) throw new Error(`cell ${cell} holds two things`);
    taken[cell] = 1;
  }
}

/** @param {Game} game */
export function draw({ body, food }) {
  /** @param {number} cell @param {string} color */
  const square = (cell, color) => {
    const x = (cell % COLUMNS) * 10;
    const y = Math.floor(cell / COLUMNS) * 10;
    return { kind: "rect", x, y, w: 9, h: 9, color };
  };
  return [
    { kind: "rect", x: 0, y: 0, w: COLUMNS * 10, h: ROWS * 10, color: "#111827" },
    ...(food === null ? [] : [square(food, "tomato")]),
    ...body.map((cell, i) => square(cell, i === 0 ? "lime" : "green")),
  ];
}
