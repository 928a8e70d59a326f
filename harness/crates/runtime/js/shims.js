// The globals that browsers have and bare shells lack. An engine's own are kept, since players have those.
(() => {
  "use strict";

  const global = /** @type {any} */ (globalThis);
  const { fromCharCode, fromCodePoint } = String;
  const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const REPLACEMENT = 0xfffd;

  /** @type {(name: string, message: string) => Error} */
  const domError = (name, message) => Object.assign(new Error(message), { name });

  /** @param {number} point */
  function utf8(point) {
    if (point < 0x80) return [point];
    if (point < 0x800) return [0xc0 | (point >> 6), 0x80 | (point & 63)];
    if (point >= 0xd800 && point < 0xe000) return [0xef, 0xbf, 0xbd];
    const tail = [0x80 | ((point >> 6) & 63), 0x80 | (point & 63)];
    return point < 0x10000 ? [0xe0 | (point >> 12), ...tail] : [0xf0 | (point >> 18), 0x80 | ((point >> 12) & 63), ...tail];
  }

  class TextEncoder {
    get encoding() {
      return "utf-8";
    }

    encode(text = "") {
      const bytes = new Uint8Array(3 * `${text}`.length);
      return bytes.slice(0, this.encodeInto(text, bytes).written);
    }

    /** @type {(text: string, bytes: Uint8Array) => {read: number, written: number}} */
    encodeInto(text, bytes) {
      let read = 0;
      let written = 0;
      for (const character of `${text}`) {
        const part = utf8(character.codePointAt(0) ?? 0);
        if (written + part.length > bytes.length) break;
        for (const byte of part) bytes[written++] = byte;
        read += character.length;
      }
      return { read, written };
    }
  }

  /** UTF-8 and UTF-16LE, as the Encoding Standard decodes them. */
  class TextDecoder {
    /** @type {number[]} The start of a character whose end has yet to come. */
    #held = [];
    #isAtStart = true;

    constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
      const name = `${label}`.trim().toLowerCase();
      if (!/^(utf-?8|unicode-1-1-utf-8|utf-16(le)?)$/.test(name)) __samerun.lacks(`TextDecoder for "${label}"`);
      this.encoding = name.startsWith("utf-16") ? "utf-16le" : "utf-8";
      this.fatal = fatal;
      this.ignoreBOM = ignoreBOM;
    }

    /** @param {ArrayBuffer | ArrayBufferView} input */
    decode(input = new ArrayBuffer(0), { stream = false } = {}) {
      const fresh = ArrayBuffer.isView(input) ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength) : new Uint8Array(input);
      const bytes = this.#held.length > 0 ? Uint8Array.from([...this.#held, ...fresh]) : fresh;
      let text = "";
      let at = 0;
      this.#held = [];
      while (at < bytes.length) {
        const [point, length] = this.encoding === "utf-8" ? readUtf8(bytes, at) : readUtf16(bytes, at);
        if (point === undefined && stream) this.#held = [...bytes.subarray(at)];
        else if ((point ?? -1) < 0 && this.fatal) throw new TypeError(`The encoded data was not valid for encoding ${this.encoding}`);
        else {
          if (!(this.#isAtStart && point === 0xfeff && !this.ignoreBOM)) text += fromCodePoint(point === undefined || point < 0 ? REPLACEMENT : point);
          this.#isAtStart = false;
        }
        at += length;
      }
      this.#isAtStart ||= !stream;
      return text;
    }
  }

  /**
   * A code point and its length in bytes. The point is -1 if it is malformed, and undefined if it is cut off.
   * @typedef {(bytes: Uint8Array, at: number) => [number | undefined, number]} PointReader
   */

  /** @type {PointReader} */
  function readUtf8(bytes, at) {
    const lead = bytes[at];
    if (lead < 0x80) return [lead, 1];
    if (lead < 0xc2 || lead > 0xf4) return [-1, 1];
    const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    let point = lead & (0xff >> (length + 1));
    let lowest = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
    let highest = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
    for (let taken = 1; taken < length; taken++) {
      const byte = bytes[at + taken];
      if (byte === undefined) return [undefined, taken];
      if (byte < lowest || byte > highest) return [-1, taken];
      [point, lowest, highest] = [(point << 6) | (byte & 63), 0x80, 0xbf];
    }
    return [point, length];
  }

  /** @type {PointReader} */
  function readUtf16(bytes, at) {
    const left = bytes.length - at;
    const first = bytes[at] | (bytes[at + 1] << 8);
    if (left < 2 || (first >> 10 === 0x36 && left < 4)) return [undefined, left];
    if (first >> 11 !== 0x1b) return [first, 2];
    const second = bytes[at + 2] | (bytes[at + 3] << 8);
    return first >> 10 === 0x36 && second >> 10 === 0x37 ? [0x10000 + ((first & 0x3ff) << 10) + (second & 0x3ff), 4] : [-1, 2];
  }

  /** @type {(value: any, copies: Map<object, any>) => any} */
  function clone(value, copies) {
    if (typeof value === "function" || typeof value === "symbol") throw domError("DataCloneError", `a ${typeof value} could not be cloned`);
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    const keep = (/** @type {any} */ copy) => (copies.set(value, copy), copy);
    if (ArrayBuffer.isView(value)) {
      const length = kind === "DataView" ? value.byteLength : /** @type {any} */ (value).length;
      return keep(new global[kind](clone(value.buffer, copies), value.byteOffset, length));
    }
    if (value instanceof ArrayBuffer) return keep(value.slice(0));
    if (kind === "Date") return keep(new Date(value.getTime()));
    if (kind === "RegExp") return keep(new RegExp(value.source, value.flags));
    if (["Number", "String", "Boolean", "BigInt"].includes(kind)) return keep(Object(value.valueOf()));
    if (kind === "Error") return keep(new (/^(Eval|Range|Reference|Syntax|Type|URI)Error$/.test(value.name) ? global[value.name] : Error)(value.message));
    if (["WeakMap", "WeakSet", "WeakRef", "Promise"].includes(kind)) throw domError("DataCloneError", `a ${kind} could not be cloned`);
    const copy = keep(value instanceof Map ? new Map() : value instanceof Set ? new Set() : Array.isArray(value) ? [] : {});
    if (value instanceof Map) for (const [key, item] of value) copy.set(clone(key, copies), clone(item, copies));
    else if (value instanceof Set) for (const item of value) copy.add(clone(item, copies));
    else {
      if (Array.isArray(value)) copy.length = value.length;
      for (const key of Object.keys(value)) {
        const part = clone(value[key], copies);
        if (key === "__proto__") Object.defineProperty(copy, key, { value: part, writable: true, enumerable: true, configurable: true });
        else copy[key] = part;
      }
    }
    return copy;
  }

  /** @param {unknown} data */
  function btoa(data) {
    const text = `${data}`;
    if (/[\u0100-\uffff]/.test(text)) throw domError("InvalidCharacterError", "Invalid character");
    let encoded = "";
    for (let at = 0; at < text.length; at += 3) {
      const bits = (text.charCodeAt(at) << 16) | (text.charCodeAt(at + 1) << 8) | text.charCodeAt(at + 2);
      for (let place = 0; place < 4; place++) encoded += at + place > text.length ? "=" : ALPHABET[(bits >> (18 - 6 * place)) & 63];
    }
    return encoded;
  }

  /** @param {unknown} data */
  function atob(data) {
    const packed = `${data}`.replace(/[\t\n\f\r ]/g, "");
    const letters = packed.length % 4 === 0 ? packed.replace(/==?$/, "") : packed;
    if (letters.length % 4 === 1 || /[^A-Za-z0-9+/]/.test(letters)) throw domError("InvalidCharacterError", "The string is not correctly encoded");
    let text = "";
    let bits = 0;
    for (let at = 0; at < letters.length; at++) {
      bits = (bits << 6) | ALPHABET.indexOf(letters[at]);
      if (at % 4 > 0) text += fromCharCode((bits >> (6 - 2 * (at % 4))) & 255);
    }
    return text;
  }

  global.self ??= global;
  global.TextEncoder ??= TextEncoder;
  global.TextDecoder ??= TextDecoder;
  global.structuredClone ??= (/** @type {unknown} */ value) => clone(value, new Map());
  global.queueMicrotask ??= (/** @type {() => void} */ task) => void Promise.resolve().then(() => task());
  global.btoa ??= btoa;
  global.atob ??= atob;
})();
