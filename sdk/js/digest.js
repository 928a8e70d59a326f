// The digest of docs/abi.md, straight from a value. sdk/tests/vectors.json pins it.

import { absorb, absorbBytes, absorbNumber, begin, finish, mark, maskAt, putText, restart, resume, spread, words } from "./hash.js";
import { unwrap } from "./values.js";

/**
 * @typedef {import("./hash.js").Mask} Mask
 * @typedef {import("./hash.js").Rules} Rules
 * @typedef {{ ignore?: string[], unordered?: string[], floats?: string }} Declared As samerun.toml has these keys.
 */

const { keys, getPrototypeOf, prototype: plainPrototype } = Object;
const { isArray } = Array;
const [NULL, BOOL, TEXT, BIG, LIST_START, LIST_END, BAG, MAP] = [0, 1, 2, 3, 4, 5, 6, 7];
const MAX_DEPTH = 256;
const MOST_CACHED_KEYS = 4096;
/** Thrown where a value may be no data, or too large. */
export const DOUBT = new TypeError("the state has a function, a symbol, a cycle or something else that is no data; leave it out");

let text = new Uint8Array(1024);
/** The two words that each key starts an entry with. */
const keyHashes = new Int32Array(2 * MOST_CACHED_KEYS);
/** @type {Map<string, number>} */
const keyPlaces = new Map();
/** @type {WeakSet<object>} The prototypes of classes whose instances are read by their fields. */
const recordPrototypes = new WeakSet();
/** No less than the bytes that the value so far would encode to. */
let size = 0;
let mostSize = Infinity;

/** @param {number} bytes */
function grow(bytes) {
  size += bytes;
  if (size > mostSize) throw DOUBT;
}

/** @type {(kind: number, string: string) => void} */
function absorbText(kind, string) {
  grow(3 * string.length);
  if (3 * string.length > text.length) text = new Uint8Array(3 * string.length);
  absorbBytes(kind, text, 0, putText(string, text, 0));
}

/** @type {(value: any, mask: Mask | undefined, depth: number) => void} */
function absorbValue(value, mask, depth) {
  if (value === null || value === undefined || (mask !== undefined && mask.ignored)) mark(NULL, 0);
  else if (typeof value === "number") absorbNumber(value);
  else if (typeof value === "object") absorbObject(value, mask, depth);
  else if (typeof value === "boolean") mark(BOOL, value ? 1 : 0);
  else if (typeof value === "string") absorbText(TEXT, value);
  else if (typeof value !== "bigint") throw DOUBT;
  else if (Number.isFinite(Number(value)) && BigInt(Number(value)) === value) absorbNumber(Number(value));
  else absorbText(BIG, `${value}`);
}

/** @type {(object: object, mask: Mask | undefined, depth: number) => void} */
function absorbObject(object, mask, depth) {
  if (depth === MAX_DEPTH) throw DOUBT;
  if (isArray(object)) return absorbList(object, mask, depth + 1);
  const prototype = getPrototypeOf(object);
  if (prototype === plainPrototype || recordPrototypes.has(prototype)) {
    const names = keys(object);
    if (names.length > 0) return absorbEntries(names, object, mask, depth + 1);
  }
  const [kind, contents] = unwrap(object);
  if (kind === "opaque") throw DOUBT;
  if (kind === "scalar") return absorbValue(contents, mask, depth);
  if (kind === "list") return absorbList(contents, mask, depth + 1);
  if (kind === "map") return absorbEntries(contents, undefined, mask, depth + 1);
  if (prototype !== null) recordPrototypes.add(prototype);
  absorbEntries(keys(contents), contents, mask, depth + 1);
}

/** @type {(list: ArrayLike<unknown>, mask: Mask | undefined, depth: number) => void} */
function absorbList(list, mask, depth) {
  const { length } = list;
  grow(9 * length + 2);
  if (mask === undefined || !mask.unordered) {
    mark(LIST_START, 0);
    for (let index = 0; index < length; index++) {
      const item = list[index];
      if (typeof item === "number" && mask === undefined) absorbNumber(item);
      else absorbValue(item, mask && maskAt(mask, index), depth);
    }
    return mark(LIST_END, length);
  }
  const outerLow = words[0];
  const outerHigh = words[1];
  let low = 0;
  let high = 0;
  for (let index = 0; index < length; index++) {
    restart();
    absorbValue(list[index], maskAt(mask, index), depth);
    spread();
    low = (low + words[0]) | 0;
    high = (high + words[1]) | 0;
  }
  resume(outerLow, outerHigh);
  mark(BAG, length);
  absorb(low, high);
}

/**
 * With a record, `names` are its keys. With none, each key in `names` is followed by its value.
 * @type {(names: any[], record: any, mask: Mask | undefined, depth: number) => void}
 */
function absorbEntries(names, record, mask, depth) {
  const outerLow = words[0];
  const outerHigh = words[1];
  let low = 0;
  let high = 0;
  let count = 0;
  let bytes = 2;
  for (let at = 0; at < names.length; at += record === undefined ? 2 : 1) {
    const key = names[at];
    const entryMask = mask && maskAt(mask, key);
    bytes += 14 + 3 * key.length;
    if (entryMask !== undefined && entryMask.ignored) continue;
    const value = record === undefined ? names[at + 1] : record[key];
    if (value === null || value === undefined) continue;
    startEntry(key);
    if (typeof value === "number") absorbNumber(value);
    else absorbValue(value, entryMask, depth);
    spread();
    low = (low + words[0]) | 0;
    high = (high + words[1]) | 0;
    count++;
  }
  grow(bytes);
  resume(outerLow, outerHigh);
  mark(MAP, count);
  absorb(low, high);
}

/** @param {string} key */
function startEntry(key) {
  const known = keyPlaces.get(key);
  if (known !== undefined) return resume(keyHashes[known], keyHashes[known + 1]);
  restart();
  absorbText(TEXT, key);
  if (keyPlaces.size === MOST_CACHED_KEYS) keyPlaces.clear();
  keyHashes.set(words, 2 * keyPlaces.size);
  keyPlaces.set(key, 2 * keyPlaces.size);
}

/** Leaves the hash for `finish`. `most` is the size in bytes past which it gives up.
 * @type {(state: unknown, over: boolean, rules: Rules, most: number) => void} */
export function absorbState(state, over, rules, most) {
  size = 0;
  mostSize = most;
  begin(over, rules);
  absorbValue(state, rules.mask, 0);
}

/** @type {(mask?: Mask) => Mask} */
function copyOf(mask) {
  const named = [...(mask?.keys ?? [])].map(([key, child]) => /** @type {const} */ ([key, copyOf(child)]));
  return { ignored: !!mask?.ignored, unordered: !!mask?.unordered, keys: new Map(named), any: mask?.any && copyOf(mask.any) };
}

/** A named child also holds the rules of `any`, so that a lookup needs only one.
 * @type {(mask: Mask, steps: string[], flag: "ignored" | "unordered") => void} */
function setFlag(mask, [step, ...rest], flag) {
  if (step === undefined) return void (mask[flag] = true);
  if (step !== "*" && !mask.keys.has(step)) mask.keys.set(step, copyOf(mask.any));
  const children = step === "*" ? [(mask.any ??= copyOf()), ...mask.keys.values()] : [/** @type {Mask} */ (mask.keys.get(step))];
  for (const child of children) setFlag(child, rest, flag);
}

/** @param {Declared} [declared] @returns {Rules} */
export function rulesOf({ ignore = [], unordered = [], floats } = {}) {
  const mask = copyOf();
  const stepsOf = (/** @type {string} */ path) =>
    (path.replace(/^\$(?=[.[]|$)/, "").match(/"(?:[^"\\]|\\.)*"|[^.[\]]+/g) ?? []).map((step) => (step[0] === '"' ? JSON.parse(step) : step));
  for (const path of ignore) setFlag(mask, stepsOf(path), "ignored");
  for (const path of unordered) setFlag(mask, stepsOf(path), "unordered");
  return { mask, signedZero: floats === "bits" };
}

const result = new Int32Array(2);

/** A state's digest, as 16 hexadecimal digits. @param {unknown} state @param {boolean} [over] @param {Rules} [rules] */
export function digest(state, over = false, rules = { mask: undefined, signedZero: false }) {
  absorbState(state, over, rules, Infinity);
  finish(result, 0);
  return [result[1], result[0]].map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}
