import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fnv1a, lcg, levelSeed, mulberry32 } from "../generators.js";

const vectors = JSON.parse(readFileSync(new URL("../../vectors.json", import.meta.url), "utf8"));

test("FNV-1a hashes UTF-16 code units", () => {
  for (const { text, hash } of vectors.fnv1a_utf16) assert.equal(fnv1a(text), hash, text);
});

test("mulberry32 gives the pinned draws", () => {
  for (const { seed, draws } of vectors.mulberry32_u32) {
    const stream = { state: seed };
    assert.deepEqual(draws.map(() => mulberry32(stream)), draws);
  }
});

test("the LCG gives the pinned draws", () => {
  for (const { seed, draws } of vectors.lcg) {
    let state = seed;
    assert.deepEqual(draws.map(() => (state = lcg(state))), draws);
  }
});

test("level seeds wrap", () => {
  for (const { level, wrapping_u32 } of vectors.level_seed) assert.equal(levelSeed(level), wrapping_u32);
});
