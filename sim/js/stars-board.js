// Makes the boards of stars from a seed. The rules are in ../rules/stars.md.

import { mulberry32 } from "./generators.js";

/** @typedef {{ seed: number, size: number, zones: number[], solution: number[] }} Board */
/** @typedef {(count: number) => number} Pick */

const LARGEST_UNIQUE = 9;

/** The first board, from this seed upwards, that is fit to play.
 * @param {number} seed @param {number} size @returns {Board} */
export function makeBoard(seed, size) {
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
export function findSolutions(size, zones, limit) {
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
