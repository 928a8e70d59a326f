// Drives a game's wasm build from node, through the ABI in docs/abi.md.

import { readFileSync } from "node:fs";

const SELECT = 1, INIT = 2, PLAY = 3, STATE = 4;
const NULL = 0, FALSE = 1, TRUE = 2, I32 = 3, I64 = 4, U64 = 5, FLOAT = 6;
const TEXT = 8, LIST = 9, RECORD = 10, MAP = 11, END = 12;

/** @param {number} tag @param {number} length @param {(payload: Buffer) => void} fill */
function tagged(tag, length, fill) {
  const bytes = Buffer.alloc(1 + length, tag);
  fill(bytes.subarray(1));
  return bytes;
}

/** @param {any} value @returns {Buffer} */
function encode(value) {
  if (typeof value === "boolean") return Buffer.of(value ? TRUE : FALSE);
  if (typeof value === "bigint") return tagged(U64, 8, (out) => out.writeBigUInt64LE(value));
  if (typeof value === "number") {
    if (!Number.isInteger(value)) return tagged(FLOAT, 8, (out) => out.writeDoubleLE(value));
    return tagged(I64, 8, (out) => out.writeBigInt64LE(BigInt(value)));
  }
  if (typeof value === "string") {
    const text = Buffer.from(value);
    return Buffer.concat([tagged(TEXT, 4, (out) => out.writeUInt32LE(text.length)), text]);
  }
  const [tag, items] = Array.isArray(value) ? [LIST, value] : [RECORD, Object.entries(value).flat()];
  return Buffer.concat([Buffer.of(tag), ...items.map(encode), Buffer.of(END)]);
}

/** The argument that plays one tick of this input. @param {unknown} input */
export function encodeTick(input) {
  return Buffer.concat([encode(1), encode(input), Buffer.of(END)]);
}

export class WasmGame {
  /** @type {any} */
  #exports;
  #bytes = Buffer.alloc(0);
  #view = new DataView(new ArrayBuffer(0));
  #at = 0;
  /** Keys by their hash: decoding the same few at every tick would cost more than the game.
   * @type {Map<number, string>} */
  #keys = new Map();

  /** @param {string} file @param {string} game */
  constructor(file, game) {
    this.#exports = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(file))).exports;
    this.#call(SELECT, Buffer.from(game));
  }

  /** @param {unknown} setup */
  init(setup) {
    this.#call(INIT, encode(setup));
  }

  /** @param {Buffer} tick from `encodeTick` */
  step(tick) {
    this.#call(PLAY, tick);
  }

  /** Compares in place, with no copy of either state. @param {unknown} state @param {boolean} over */
  agreesWith(state, over) {
    this.#call(STATE);
    return this.#bytes[this.#at++] === Number(over) && this.#matches(state);
  }

  /** Memory that grows leaves its old views empty. */
  #refreshViews() {
    if (this.#bytes.length > 0) return;
    this.#bytes = Buffer.from(this.#exports.memory.buffer);
    this.#view = new DataView(this.#exports.memory.buffer);
  }

  /** @param {number} operation @param {Buffer} [argument] */
  #call(operation, argument) {
    if (argument) {
      const room = this.#exports.samerun_argument(argument.length);
      this.#refreshViews();
      this.#bytes.set(argument, room);
    }
    const reply = this.#exports.samerun_call(operation);
    this.#refreshViews();
    this.#at = reply + 8;
    const status = this.#view.getUint32(reply, true);
    if (status !== 0) {
      const message = this.#bytes.toString("utf8", this.#at, this.#at + this.#view.getUint32(reply + 4, true));
      throw new Error(`the wasm build answered operation ${operation} with status ${status}: ${message}`);
    }
  }

  /** Passes over some bytes, and gives where they start. @param {number} length */
  #take(length) {
    return (this.#at += length) - length;
  }

  #key() {
    const length = this.#view.getUint32(this.#take(4), true);
    const start = this.#take(length);
    let hash = length;
    for (let i = start; i < this.#at; i++) hash = (Math.imul(hash, 16777619) ^ this.#bytes[i]) & 0x3fffffff;
    let key = this.#keys.get(hash);
    if (key === undefined) this.#keys.set(hash, (key = this.#bytes.toString("utf8", start, this.#at)));
    return key;
  }

  /** Whether the next encoded value equals this one. @param {any} value @returns {boolean} */
  #matches(value) {
    const tag = this.#bytes[this.#at++];
    switch (tag) {
      case NULL:
        return value == null;
      case FALSE:
      case TRUE:
        return value === (tag === TRUE);
      case I32:
        return value === this.#view.getInt32(this.#take(4), true);
      case I64:
      case U64: {
        const at = this.#take(8);
        const wide = tag === I64 ? this.#view.getBigInt64(at, true) : this.#view.getBigUint64(at, true);
        return value === (typeof value === "bigint" ? wide : Number(wide));
      }
      case FLOAT: {
        const float = this.#view.getFloat64(this.#take(8), true);
        return value === float || Object.is(value, float);
      }
      case TEXT: {
        const start = this.#take(this.#view.getUint32(this.#take(4), true));
        return value === this.#bytes.toString("utf8", start, this.#at);
      }
      case LIST:
        if (value?.length === undefined) return false;
        for (let i = 0; i < value.length; i++) {
          if (this.#bytes[this.#at] === END || !this.#matches(value[i])) return false;
        }
        return this.#bytes[this.#at++] === END;
      case RECORD:
      case MAP: {
        if (value == null) return false;
        let unmatched = 0;
        for (const key in value) if (value[key] != null) unmatched++;
        while (this.#bytes[this.#at++] === TEXT) {
          const field = value[this.#key()];
          if (!this.#matches(field)) return false;
          if (field != null) unmatched--;
        }
        return unmatched === 0;
      }
      default:
        throw new Error(`this script cannot read a value with tag ${tag}`);
    }
  }
}
