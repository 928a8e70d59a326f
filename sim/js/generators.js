// Seeds and random streams. A stream is a plain object, so that it saves with the game.

/** @typedef {{ state: number }} Stream */

/** FNV-1a over UTF-16 code units. @param {string} text */
export function fnv1a(text) {
  let hash = 2166136261;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
  return hash >>> 0;
}

/** The next 32-bit output of mulberry32. @param {Stream} stream */
export function mulberry32(stream) {
  let t = (stream.state = (stream.state + 0x6d2b79f5) >>> 0);
  t = Math.imul(t ^ (t >>> 15), t | 1);
  t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
  return (t ^ (t >>> 14)) >>> 0;
}

/** The LCG's first state for a text seed. @param {string} text */
export function lcgSeed(text) {
  return fnv1a(text) || 1;
}

/** The LCG's next state, which is also its output. @param {number} state */
export function lcg(state) {
  return (Math.imul(state, 1664525) + 1013904223) >>> 0;
}

/** A plain `*` would round the product from level 3,393,264 on. @param {number} level */
export function levelSeed(level) {
  return (Math.imul(level, 2654435761) + 88172645) >>> 0;
}
