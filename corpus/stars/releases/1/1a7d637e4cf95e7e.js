(async () => { 'use strict';
const { create: __samerun$create, defineProperty: __samerun$define, freeze: __samerun$freeze } = Object; const __samerun$namespace = () => __samerun$define(__samerun$create(null), Symbol.toStringTag, { value: 'Module' }); const __samerun$live = (namespace, name, get) => __samerun$define(namespace, name, { get, enumerable: true, configurable: true }); const __samerun$settle = (namespace, name) => __samerun$define(namespace, name, { value: namespace[name] }); const __samerun$import = async (name) => { throw new Error(`cannot import ${name}: only a literal path can be bundled`); }; let __samerun$0$draw; let __samerun$0$init; let __samerun$0$invariant; let __samerun$0$load; let __samerun$0$over; let __samerun$0$save; let __samerun$0$state; let __samerun$0$step; let __samerun$1$fnv1a; let __samerun$1$levelSeed; let __samerun$1$mulberry32; let __samerun$2$makeBoard; const __samerun$exports0 = __samerun$namespace();
const __samerun$run0 = (function* () { __samerun$0$draw = () => draw; __samerun$0$init = () => init; __samerun$0$invariant = () => invariant; __samerun$0$load = () => load; __samerun$0$over = () => over; __samerun$0$save = () => save; __samerun$0$state = () => state; __samerun$0$step = () => step; yield; const fnv1a = __samerun$1$fnv1a(); const levelSeed = __samerun$1$levelSeed(); const makeBoard = __samerun$2$makeBoard();
// A logic puzzle with levels, dailies and a timed mode. The rules are in ../rules/stars.md.

;
;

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
;function init(setup) {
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
;function step(game, { tap, hint, submit }) {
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
;function state(game) {
  return { ...game, solution: undefined };
}

/** @param {Game} game */
;function over(game) {
  return game.finished || game.tick >= (game.mode === "blitz" ? 180 * TICKS_PER_SECOND : 2400);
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
  const { size } = game.board;
  if (game.stars.length !== size || game.stars.some((column) => (column ?? 0) >= size)) {
    throw new Error("a star is off the board");
  }
  if (game.settled !== countSettled(game)) throw new Error("`settled` is out of date");
  if (game.hints > MAX_HINTS) throw new Error(`${game.hints} hints were used on one board`);
}

/** @param {Game} game */
;function draw({ board: { size, zones }, stars }) {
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

})(); __samerun$run0.next();
const __samerun$run1 = (function* () { __samerun$1$fnv1a = () => fnv1a; __samerun$1$levelSeed = () => levelSeed; __samerun$1$mulberry32 = () => mulberry32; yield;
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
const __samerun$run2 = (function* () { __samerun$2$makeBoard = () => makeBoard; yield; const mulberry32 = __samerun$1$mulberry32();
// Makes the boards of stars from a seed. The rules are in ../rules/stars.md.

;

/** @typedef {{ seed: number, size: number, zones: number[], solution: number[] }} Board */
/** @typedef {(count: number) => number} Pick */

const LARGEST_UNIQUE = 9;

/** The first board, from this seed upwards, that is fit to play.
 * @param {number} seed @param {number} size @returns {Board} */
;function makeBoard(seed, size) {
  for (; ; seed = (seed + 1) >>> 0) {
    const stream = { state: seed };
    /** @type {Pick} */
    const pick = (count) => mulberry32(stream) % count;
    const solution = placeStars(size, pick);
    const zones = growZones(solution, pick);
    if (size > LARGEST_UNIQUE || findSolutions(size, zones, 2).length === 1) {
      return { seed, size, zones, solution };
    }
  }
}

/** @param {number} size @param {Pick} pick */
function placeStars(size, pick) {
  /** @type {number[]} */
  const columns = [];
  const fill = () => {
    if (columns.length === size) return true;
    const start = pick(size);
    const above = columns.at(-1) ?? -2;
    for (let i = 0; i < size; i++) {
      const column = (start + i) % size;
      if (Math.abs(column - above) <= 1 || columns.includes(column)) continue;
      columns.push(column);
      if (fill()) return true;
      columns.pop();
    }
    return false;
  };
  fill();
  return columns;
}

/** @param {number[]} solution @param {Pick} pick */
function growZones(solution, pick) {
  const size = solution.length;
  /** @type {number[]} */
  const zones = Array(size * size).fill(-1);
  const room = solution.map(() => 2 + pick(2));
  room[pick(size)] = Infinity;
  room[pick(size)] = Infinity;

  /** @type {{ cell: number, zone: number }[]} */
  let bids = [];
  /** @param {number} cell @param {number} zone */
  const claim = (cell, zone) => {
    zones[cell] = zone;
    room[zone]--;
    const column = cell % size;
    // Past the top or the bottom there is no entry, so no -1 either.
    if (zones[cell - size] === -1) bids.push({ cell: cell - size, zone });
    if (column > 0 && zones[cell - 1] === -1) bids.push({ cell: cell - 1, zone });
    if (column < size - 1 && zones[cell + 1] === -1) bids.push({ cell: cell + 1, zone });
    if (zones[cell + size] === -1) bids.push({ cell: cell + size, zone });
  };
  const settleBids = () => {
    const refused = [];
    while (bids.length > 0) {
      const at = pick(bids.length);
      const bid = bids[at];
      bids[at] = bids[bids.length - 1];
      bids.pop();
      if (zones[bid.cell] !== -1) continue;
      if (room[bid.zone] > 0) claim(bid.cell, bid.zone);
      else refused.push(bid);
    }
    return refused;
  };

  solution.forEach((column, row) => claim(row * size + column, row));
  bids = settleBids().filter(({ cell }) => zones[cell] === -1);
  room.fill(Infinity);
  settleBids();
  return zones;
}

/** Up to `limit` solutions, each a column for every row.
 * @param {number} size @param {number[]} zones @param {number} limit */
;function findSolutions(size, zones, limit) {
  // due[row] has a bit for each zone with no cell from that row down, which must have its star.
  const due = Array(size + 1).fill((1 << size) - 1);
  for (let cell = zones.length - 1, seen = 0; cell >= 0; cell--) {
    seen |= 1 << zones[cell];
    if (cell % size === 0) due[cell / size] &= ~seen;
  }
  /** @type {number[][]} */
  const found = [];
  /** @type {number[]} */
  const columns = [];
  /** @param {number} row @param {number} usedColumns @param {number} usedZones */
  const search = (row, usedColumns, usedZones) => {
    if (row === size) {
      found.push([...columns]);
      return;
    }
    const barred = row === 0 ? 0 : usedColumns | ((7 << columns[row - 1]) >> 1);
    for (let column = 0; column < size && found.length < limit; column++) {
      if (barred & (1 << column)) continue;
      const withZone = usedZones | (1 << zones[row * size + column]);
      if (withZone === usedZones || due[row + 1] & ~withZone) continue;
      columns[row] = column;
      search(row + 1, usedColumns | (1 << column), withZone);
    }
  };
  search(0, 0, 0);
  return found;
}

})(); __samerun$run2.next();
__samerun$live(__samerun$exports0, "draw", __samerun$0$draw); __samerun$live(__samerun$exports0, "init", __samerun$0$init); __samerun$live(__samerun$exports0, "invariant", __samerun$0$invariant); __samerun$live(__samerun$exports0, "load", __samerun$0$load); __samerun$live(__samerun$exports0, "over", __samerun$0$over); __samerun$live(__samerun$exports0, "save", __samerun$0$save); __samerun$live(__samerun$exports0, "state", __samerun$0$state); __samerun$live(__samerun$exports0, "step", __samerun$0$step); __samerun$run1.next(); __samerun$run2.next(); __samerun$run0.next(); __samerun$settle(__samerun$exports0, "draw"); __samerun$settle(__samerun$exports0, "init"); __samerun$settle(__samerun$exports0, "invariant"); __samerun$settle(__samerun$exports0, "load"); __samerun$settle(__samerun$exports0, "over"); __samerun$settle(__samerun$exports0, "save"); __samerun$settle(__samerun$exports0, "state"); __samerun$settle(__samerun$exports0, "step"); __samerun$freeze(__samerun$exports0);  return __samerun$exports0; })
