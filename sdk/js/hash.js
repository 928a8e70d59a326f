// The steps of the digest, as docs/abi.md names them. One hash is under way at a time.

/**
 * @typedef {{ ignored: boolean, unordered: boolean, keys: Map<string, Mask>, any: Mask | undefined }} Mask
 * @typedef {{ mask: Mask | undefined, signedZero: boolean }} Rules
 */

const { imul } = Math;
const START_LOW = 0x243f6a88;
const START_HIGH = 0x85a308d3 | 0;
const OVER = 8;

/** The hash so far: its low word, then its high word. A typed array keeps them unboxed. */
export const words = new Int32Array(2);
const float = new Float64Array(1);
const floatWords = new Int32Array(float.buffer);
let signedZero = false;
let hasNan = false;

/** @type {(low: number, high: number) => void} */
export const absorb = (low, high) => {
  let a = imul(words[0] ^ low, 0x9e3779b1);
  a ^= a >>> 15;
  let b = imul(((words[1] ^ high) + a) | 0, 0x85ebca77);
  b ^= b >>> 13;
  a = imul((a + b) | 0, 0xc2b2ae3d);
  words[0] = a ^ (a >>> 16);
  words[1] = b;
};

/** @type {(kind: number, payload: number) => void} */
export const mark = (kind, payload) => absorb(payload, 0xfff90000 | kind);

/** @type {(low: number, high: number) => void} */
export const resume = (low, high) => {
  words[0] = low;
  words[1] = high;
};

export const restart = () => resume(START_LOW, START_HIGH);

export const spread = () => {
  absorb(0, 0);
  absorb(0, 0);
};

/** @param {number} number */
export function absorbNumber(number) {
  if (number !== number) {
    hasNan = true;
    absorb(0, 0x7ff80000);
  } else {
    float[0] = number === 0 && !signedZero ? 0 : number;
    absorb(floatWords[0], floatWords[1]);
  }
}

/** @type {(kind: number, bytes: Uint8Array, start: number, end: number) => void} */
export function absorbBytes(kind, bytes, start, end) {
  mark(kind, end - start);
  for (let at = start; at < end; at += 8) {
    let low = 0;
    let high = 0;
    for (let place = 0; place < 8 && at + place < end; place++) {
      if (place < 4) low |= bytes[at + place] << (8 * place);
      else high |= bytes[at + place] << (8 * place - 32);
    }
    absorb(low, high);
  }
}

/** Starts the digest of a state. @type {(over: boolean, rules: Rules) => void} */
export function begin(over, rules) {
  signedZero = rules.signedZero;
  hasNan = false;
  restart();
  mark(OVER, over ? 1 : 0);
}

/** Writes the low word at `at` and the high word after it, and says whether a NaN was met.
 * @type {(out: Int32Array, at: number) => boolean} */
export function finish(out, at) {
  spread();
  out[at] = words[0];
  out[at + 1] = words[1];
  return hasNan;
}

/** @type {(mask: Mask, step: string | number) => Mask | undefined} */
export const maskAt = (mask, step) => (mask.keys.size === 0 ? mask.any : (mask.keys.get(`${step}`) ?? mask.any));

/** Writes UTF-8, with three bytes for a lone surrogate, and gives where it ends.
 * @type {(text: string, bytes: Uint8Array, start: number) => number} */
export function putText(text, bytes, start) {
  let at = start;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit < 0x80) {
      bytes[at++] = unit;
      continue;
    }
    const point = /** @type {number} */ (text.codePointAt(index));
    if (point < 0x800) bytes[at++] = 0xc0 | (point >> 6);
    else {
      if (point < 0x10000) bytes[at++] = 0xe0 | (point >> 12);
      else {
        index++;
        bytes[at++] = 0xf0 | (point >> 18);
        bytes[at++] = 0x80 | ((point >> 12) & 63);
      }
      bytes[at++] = 0x80 | ((point >> 6) & 63);
    }
    bytes[at++] = 0x80 | (point & 63);
  }
  return at;
}
