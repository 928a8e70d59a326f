(async () => { 'use strict';
const { create: __samerun$create, defineProperty: __samerun$define, freeze: __samerun$freeze } = Object; const __samerun$namespace = () => __samerun$define(__samerun$create(null), Symbol.toStringTag, { value: 'Module' }); const __samerun$live = (namespace, name, get) => __samerun$define(namespace, name, { get, enumerable: true, configurable: true }); const __samerun$settle = (namespace, name) => __samerun$define(namespace, name, { value: namespace[name] }); const __samerun$import = async (name) => { throw new Error(`cannot import ${name}: only a literal path can be bundled`); }; let __samerun$0$draw; let __samerun$0$init; let __samerun$0$invariant; let __samerun$0$load; let __samerun$0$over; let __samerun$0$save; let __samerun$0$step; let __samerun$1$lcg; let __samerun$1$lcgSeed; const __samerun$exports0 = __samerun$namespace();
const __samerun$run0 = (function* () { __samerun$0$draw = () => draw; __samerun$0$init = () => init; __samerun$0$invariant = () => invariant; __samerun$0$load = () => load; __samerun$0$over = () => over; __samerun$0$save = () => save; __samerun$0$step = () => step; yield; const lcg = __samerun$1$lcg(); const lcgSeed = __samerun$1$lcgSeed();
// Snake on a grid. The rules are in ../rules/snake.md.

;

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
;function init({ seed, edges }) {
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
;function step(game, { turn }) {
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
;function over(game) {
  return game.status !== "playing";
}

/** @param {Game} game */
;function save(game) {
  return JSON.stringify(game);
}

/** @param {string} saved @returns {Game} */
;function load(saved) {
  return JSON.parse(saved);
}

/** @param {Game} game */
;function invariant({ body, food }) {
  const taken = new Uint8Array(COLUMNS * ROWS);
  for (const cell of food === null ? body : [...body, food]) {
    if (!(cell in taken)) throw new Error(`cell ${cell} is off the board`);
    if (taken[cell]) throw new Error(`cell ${cell} holds two things`);
    taken[cell] = 1;
  }
}

/** @param {Game} game */
;function draw({ body, food }) {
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

})(); __samerun$run0.next();
const __samerun$run1 = (function* () { __samerun$1$lcg = () => lcg; __samerun$1$lcgSeed = () => lcgSeed; yield;
// Seeds and random streams. A stream is a plain object, so that it saves with the game.

/** @typedef {{ state: number }} Stream */

/** FNV-1a over UTF-16 code units. @param {string} text */
;function fnv1a(text) {
  let hash = 2166136261;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
  return hash >>> 0;
}

/** The next 32-bit output of mulberry32. @param {Stream} stream */
;function mulberry32(stream) {
  let t = (stream.state = (stream.state + 0x6d2b79f5) >>> 0);
  t = Math.imul(t ^ (t >>> 15), t | 1);
  t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
  return (t ^ (t >>> 14)) >>> 0;
}

/** The LCG's first state for a text seed. @param {string} text */
;function lcgSeed(text) {
  return fnv1a(text) || 1;
}

/** The LCG's next state, which is also its output. @param {number} state */
;function lcg(state) {
  return (Math.imul(state, 1664525) + 1013904223) >>> 0;
}

/** A plain `*` would round the product from level 3,393,264 on. @param {number} level */
;function levelSeed(level) {
  return (Math.imul(level, 2654435761) + 88172645) >>> 0;
}

})(); __samerun$run1.next();
__samerun$live(__samerun$exports0, "draw", __samerun$0$draw); __samerun$live(__samerun$exports0, "init", __samerun$0$init); __samerun$live(__samerun$exports0, "invariant", __samerun$0$invariant); __samerun$live(__samerun$exports0, "load", __samerun$0$load); __samerun$live(__samerun$exports0, "over", __samerun$0$over); __samerun$live(__samerun$exports0, "save", __samerun$0$save); __samerun$live(__samerun$exports0, "step", __samerun$0$step); __samerun$run1.next(); __samerun$run0.next(); __samerun$settle(__samerun$exports0, "draw"); __samerun$settle(__samerun$exports0, "init"); __samerun$settle(__samerun$exports0, "invariant"); __samerun$settle(__samerun$exports0, "load"); __samerun$settle(__samerun$exports0, "over"); __samerun$settle(__samerun$exports0, "save"); __samerun$settle(__samerun$exports0, "step"); __samerun$freeze(__samerun$exports0);  return __samerun$exports0; })
