(async () => { 'use strict';
const { create: __samerun$create, defineProperty: __samerun$define, freeze: __samerun$freeze } = Object; const __samerun$namespace = () => __samerun$define(__samerun$create(null), Symbol.toStringTag, { value: 'Module' }); const __samerun$live = (namespace, name, get) => __samerun$define(namespace, name, { get, enumerable: true, configurable: true }); const __samerun$settle = (namespace, name) => __samerun$define(namespace, name, { value: namespace[name] }); const __samerun$import = async (name) => { throw new Error(`cannot import ${name}: only a literal path can be bundled`); }; let __samerun$0$draw; let __samerun$0$init; let __samerun$0$invariant; let __samerun$0$load; let __samerun$0$over; let __samerun$0$save; let __samerun$0$step; let __samerun$1$lcg; let __samerun$1$lcgSeed; const __samerun$exports0 = __samerun$namespace();
const __samerun$run0 = (function* () { __samerun$0$draw = () => draw; __samerun$0$init = () => init; __samerun$0$invariant = () => invariant; __samerun$0$load = () => load; __samerun$0$over = () => over; __samerun$0$save = () => save; __samerun$0$step = () => step; yield; const lcg = __samerun$1$lcg(); const lcgSeed = __samerun$1$lcgSeed();
// Falling blocks. The rules are in ../rules/blocks.md.

;

/**
 * @typedef {{ kind: number, rotation: number, x: number, y: number }} Piece
 * @typedef {"none" | "left" | "right" | "cw" | "ccw" | "drop" | "hold"} Action
 * @typedef {object} Game
 * @property {number} rng
 * @property {number[][]} board 0 for an empty cell, or the kind that filled it.
 * @property {number[]} bag
 * @property {number} dealt
 * @property {Piece} piece
 * @property {number | null} held
 * @property {boolean} canHold
 * @property {number} fall Ticks since gravity last acted.
 * @property {number} lines
 * @property {number} level
 * @property {number} streak How many pieces in a row have cleared lines.
 * @property {number} score
 * @property {boolean} toppedOut
 */

const COLUMNS = 8;
const ROWS = 16;
const KINDS = [1, 2, 3, 4, 5, 6, 7];
const I = 1;
const LINE_POINTS = [0, 100, 300, 500, 800];

const KICKS = [
  { dx: 0, dy: 0 },
  { dx: -1, dy: 0 },
  { dx: 1, dy: 0 },
  { dx: 0, dy: -1 },
];
const I_KICKS = [...KICKS, { dx: -2, dy: 0 }, { dx: 2, dy: 0 }, { dx: 0, dy: -2 }];

/** @param {string} color @param {...string} rows */
function tetromino(color, ...rows) {
  let box = rows.map((row) => row.split(""));
  const rotations = [];
  for (let turn = 0; turn < 4; turn++) {
    rotations.push(box.flatMap((row, y) => row.flatMap((c, x) => (c === "#" ? [{ x, y }] : []))));
    box = box.map((_, column) => box.map((row) => row[column]).reverse());
  }
  return { color, size: rows.length, rotations };
}

/** @type {Record<number, ReturnType<typeof tetromino>>} */
const SHAPES = {
  1: tetromino("cyan", "....", "####", "....", "...."),
  2: tetromino("gold", "##", "##"),
  3: tetromino("violet", ".#.", "###", "..."),
  4: tetromino("lime", ".##", "##.", "..."),
  5: tetromino("tomato", "##.", ".##", "..."),
  6: tetromino("royalblue", "#..", "###", "..."),
  7: tetromino("orange", "..#", "###", "..."),
};

/** @returns {number[]} */
function emptyRow() {
  return Array(COLUMNS).fill(0);
}

/** @param {Piece} piece */
function cellsOf({ kind, rotation }) {
  return SHAPES[kind].rotations[rotation];
}

/** @param {Game} game @param {Piece} piece */
function fits({ board }, piece) {
  return cellsOf(piece).every(({ x, y }) => board[piece.y + y]?.[piece.x + x] === 0);
}

/** @param {{ seed: string }} setup */
;function init({ seed }) {
  /** @type {Game} */
  const game = {
    rng: lcgSeed(seed),
    board: Array.from({ length: ROWS }, emptyRow),
    bag: [],
    dealt: 7,
    piece: { kind: I, rotation: 0, x: 0, y: 0 },
    held: null,
    canHold: true,
    fall: 0,
    lines: 0,
    level: 1,
    streak: 0,
    score: 0,
    toppedOut: false,
  };
  spawn(game, deal(game));
  return game;
}

/** @param {Game} game */
function deal(game) {
  if (game.dealt === 7) {
    const bag = [...KINDS];
    for (let i = 6; i > 0; i--) {
      game.rng = lcg(game.rng);
      const j = (game.rng >>> 16) % (i + 1);
      [bag[i], bag[j]] = [bag[j], bag[i]];
    }
    game.bag = bag;
    game.dealt = 0;
  }
  return game.bag[game.dealt++];
}

/** @param {Game} game @param {number} kind */
function spawn(game, kind) {
  game.piece = { kind, rotation: 0, x: Math.floor((COLUMNS - SHAPES[kind].size) / 2), y: 0 };
  game.fall = 0;
  if (!fits(game, game.piece)) game.toppedOut = true;
}

/** Moves the piece if it fits there. @param {Game} game @param {number} dx @param {number} dy */
function tryMove(game, dx, dy, rotation = game.piece.rotation) {
  const { kind, x, y } = game.piece;
  const moved = { kind, rotation, x: x + dx, y: y + dy };
  if (!fits(game, moved)) return false;
  game.piece = moved;
  return true;
}

/** @param {Game} game @param {1 | -1} turn */
function rotate(game, turn) {
  const rotation = (game.piece.rotation + turn + 4) % 4;
  const kicks = game.piece.kind === I ? I_KICKS : KICKS;
  for (const { dx, dy } of kicks) {
    if (tryMove(game, dx, dy, rotation)) return;
  }
}

/** @param {Game} game */
function hold(game) {
  const next = game.held ?? deal(game);
  game.held = game.piece.kind;
  game.canHold = false;
  spawn(game, next);
}

/** @param {Game} game */
function clearLines(game) {
  const kept = game.board.filter((row) => row.includes(0));
  const cleared = ROWS - kept.length;
  game.board = [...Array.from({ length: cleared }, emptyRow), ...kept];
  return cleared;
}

/** @param {Game} game */
function lock(game) {
  const { piece } = game;
  for (const { x, y } of cellsOf(piece)) game.board[piece.y + y][piece.x + x] = piece.kind;

  const cleared = clearLines(game);
  if (cleared > 0) {
    game.score += game.level * (LINE_POINTS[cleared] + 50 * game.streak);
    game.streak++;
    game.lines += cleared;
    game.level = 1 + Math.floor(game.lines / 5);
  } else {
    game.streak = 0;
  }

  game.canHold = true;
  spawn(game, deal(game));
}

/** @param {Game} game @param {{ action: Action, soft: boolean }} input */
;function step(game, { action, soft }) {
  if (action === "drop") {
    while (tryMove(game, 0, 1)) game.score += 2;
    lock(game);
    return;
  }
  if (action === "hold" && game.canHold) {
    hold(game);
    return;
  }

  if (action === "left") tryMove(game, -1, 0);
  else if (action === "right") tryMove(game, 1, 0);
  else if (action === "cw") rotate(game, 1);
  else if (action === "ccw") rotate(game, -1);

  game.fall++;
  if (!soft && game.fall < Math.max(2, 18 - 2 * game.level)) return;
  game.fall = 0;
  if (!tryMove(game, 0, 1)) lock(game);
  else if (soft) game.score++;
}

/** @param {Game} game */
;function over(game) {
  return game.toppedOut;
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
;function invariant(game) {
  if (!game.toppedOut && !fits(game, game.piece)) {
    throw new Error("the piece overlaps the stack or a wall");
  }
  if (!game.board.every((row) => row.includes(0))) throw new Error("a full row was not removed");
  if (!KINDS.every((kind) => game.bag.includes(kind))) throw new Error("the bag lacks a kind");
}

/** @param {number} column @param {number} row @param {number} kind */
function square(column, row, kind) {
  return { kind: "rect", x: column * 10, y: row * 10, w: 9, h: 9, color: SHAPES[kind].color };
}

/** @param {Game} game */
;function draw({ board, piece }) {
  return [
    { kind: "rect", x: 0, y: 0, w: COLUMNS * 10, h: ROWS * 10, color: "#111827" },
    ...board.flatMap((row, y) => row.flatMap((kind, x) => (kind ? [square(x, y, kind)] : []))),
    ...cellsOf(piece).map(({ x, y }) => square(piece.x + x, piece.y + y, piece.kind)),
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
