// A game that walks through the rows of vectors.json.

import { fnv1a, lcg, levelSeed, mulberry32 } from "../../js/generators.js";
import vectors from "../../vectors.json" with { type: "json" };

function fnv1aByShifts(text) {
  let hash = 2166136261;
  for (let i = 0; i < text.length; i++) {
    hash ^= text.charCodeAt(i);
    hash += (hash << 1) + (hash << 4) + (hash << 7) + (hash << 8) + (hash << 24);
  }
  return hash >>> 0;
}

export function init() {
  const rows = [];
  const add = (name, outputs, expected) => rows.push({ name, outputs, expected });
  for (const { text, hash } of vectors.fnv1a_utf16) {
    add(`fnv1a ${text}`, [fnv1a(text), fnv1aByShifts(text)], [hash, hash]);
  }
  for (const { seed, draws } of vectors.mulberry32_u32) {
    const stream = { state: seed };
    add(`mulberry32 ${seed}`, draws.map(() => mulberry32(stream)), draws);
  }
  for (const { seed, draws } of vectors.lcg) {
    let last = seed;
    add(`lcg ${seed}`, draws.map(() => (last = lcg(last))), draws);
  }
  for (const { level, wrapping_u32 } of vectors.level_seed) {
    add(`level ${level}`, [levelSeed(level)], [wrapping_u32]);
  }
  return { rows, at: 0 };
}

export function step(game, { reverse }) {
  game.at = (game.at + (reverse ? -1 : 1) + game.rows.length) % game.rows.length;
}

export function state({ rows, at }) {
  return rows[at];
}

// Checks every row, so that no tape can miss one.
export function invariant({ rows }) {
  for (const { name, outputs, expected } of rows) {
    if (outputs.some((output, i) => output !== expected[i])) {
      throw new Error(`${name} gives ${outputs}`);
    }
  }
}
