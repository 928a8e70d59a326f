// Keeps a digest every so many ticks and the last few states of a run, for `samerun replay --against`
// and for a receipt's `checkpoints`. Copy this file into the game, with digest.js, hash.js and values.js.

import { DOUBT, digest, rulesOf } from "./digest.js";
import { maskAt } from "./hash.js";
import { unwrap } from "./values.js";

/**
 * @typedef {import("./hash.js").Mask} Mask
 * @typedef {{ tick: number, digest: string, checksum?: number | string }} Checkpoint
 */

const MAX_DEPTH = 256;

/** A state as JSON that loses nothing, in the spelling of docs/protocol.md.
 * @type {(value: any, mask: Mask | undefined, depth: number) => string} */
function spell(value, mask, depth) {
  if (value === null || value === undefined || mask?.ignored) return "null";
  if (typeof value === "number") {
    if (!Number.isFinite(value)) return `{"$float":"${value}"}`;
    // Digits alone would be read as an exact integer.
    return Object.is(value, -0) ? "-0.0" : Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : `${value}`;
  }
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "boolean" || typeof value === "bigint") return `${value}`;
  /** @type {[string, any?]} */
  const [kind, contents] = typeof value === "symbol" || depth === MAX_DEPTH ? ["opaque"] : unwrap(value);
  if (kind === "opaque") throw DOUBT;
  if (kind === "scalar") return spell(contents, mask, depth);
  let text = "";
  if (kind === "list") {
    for (let index = 0; index < contents.length; index++) text += (index ? "," : "") + spell(contents[index], mask && maskAt(mask, index), depth + 1);
    return `[${text}]`;
  }
  /** @type {any[]} */
  const names = kind === "map" ? contents : Object.keys(contents);
  for (let at = 0; at < names.length; at += kind === "map" ? 2 : 1) {
    const [key, keyMask] = [names[at], mask && maskAt(mask, names[at])];
    if (keyMask?.ignored) continue;
    text += `${text ? "," : ""}${JSON.stringify(key)}:${spell(kind === "map" ? names[at + 1] : contents[key], keyMask, depth + 1)}`;
  }
  return text.startsWith('"$') ? `{"$map":{${text}}}` : `{${text}}`;
}

export class Checkpoints {
  #every;
  #mostRecent;
  #rules;
  /** @type {Checkpoint[]} */
  #list = [];
  /** @type {{ tick: number, text: string }[]} */
  #recent = [];

  /** `every` is the ticks between digests, and `recent` how many of the last states to keep.
   * @param {{ every?: number, recent?: number } & import("./digest.js").Declared} [options] */
  constructor({ every = 60, recent = 0, ...declared } = {}) {
    if (!(Number.isInteger(every) && every > 0 && recent >= 0)) throw new RangeError("`every` must be a whole number from 1, and `recent` from 0");
    this.#every = every;
    this.#mostRecent = recent;
    this.#rules = rulesOf(declared);
  }

  /** Call it with tick 0 after `init`, and after each step. A tick that comes again, as after a rollback,
   * replaces itself and all that followed.
   * @param {number} tick @param {unknown} state what the game's `state` hook gives
   * @param {{ over?: boolean, checksum?: () => number | bigint | string }} [more] */
  add(tick, state, { over = false, checksum } = {}) {
    for (const kept of [this.#list, this.#recent]) while (kept.length > 0 && kept[kept.length - 1].tick >= tick) kept.pop();
    if (tick % this.#every === 0 || over) {
      const own = checksum?.();
      this.#list.push({ tick, digest: digest(state, over, this.#rules), ...(own === undefined ? {} : { checksum: typeof own === "bigint" ? `${own}` : own }) });
    }
    if (this.#mostRecent > 0 && this.#recent.push({ tick, text: spell(state, this.#rules.mask, 0) }) > this.#mostRecent) this.#recent.shift();
  }

  /** For a receipt's `checkpoints`. @returns {Checkpoint[]} */
  list() {
    return this.#list.map((checkpoint) => ({ ...checkpoint }));
  }

  /** The checkpoints and the recent states, one a line. */
  log() {
    const states = this.#recent.map(({ tick, text }) => `{"tick":${tick},"state":${text}}`);
    return [...this.#list.map((checkpoint) => JSON.stringify(checkpoint)), ...states].map((line) => `${line}\n`).join("");
  }
}
