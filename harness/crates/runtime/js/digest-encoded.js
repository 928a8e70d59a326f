// The digest of `docs/abi.md`, from a state that a wasm module has encoded. `sdk/tests/vectors.json` pins it.
(() => {
  "use strict";

  const { words, absorb, absorbNumber, absorbBytes, mark, resume, restart, spread, begin, finish, maskAt } = __samerun;
  const TAG = Object.freeze({ NULL: 0, FALSE: 1, TRUE: 2, I32: 3, I64: 4, U64: 5, F64: 6, BIG: 7, TEXT: 8, LIST: 9, RECORD: 10, MAP: 11, END: 12 });
  const MARK = Object.freeze({ NULL: 0, BOOL: 1, TEXT: 2, BIG: 3, LIST_START: 4, LIST_END: 5, BAG: 6, MAP: 7 });
  const MAX_DEPTH = 256;
  const MAX_BYTES = 64 << 20;
  /** Below this, an integer's high word leaves it exact as a float. */
  const EXACT_HIGH_WORD = 1 << 21;
  const MALFORMED = Symbol("malformed");
  const keyDecoder = new TextDecoder("utf-8", { ignoreBOM: true });

  /** @type {Uint8Array} */
  let bytes = new Uint8Array();
  let view = new DataView(bytes.buffer);
  let offset = 0;
  let at = 0;

  /**
   * Passes over some bytes, and gives where they start in `view`.
   * @param {number} count
   */
  function take(count) {
    at += count;
    if (at > bytes.length) throw MALFORMED;
    return offset + at - count;
  }

  /** Passes over a length and that many bytes, and gives where they start in `bytes`. */
  const takeCounted = () => take(view.getUint32(take(4), true)) - offset;

  /** @param {bigint} integer */
  function absorbInteger(integer) {
    const float = Number(integer);
    if (Number.isFinite(float) && BigInt(float) === integer) return absorbNumber(float);
    const digits = Uint8Array.from(`${integer}`, (digit) => digit.charCodeAt(0));
    absorbBytes(MARK.BIG, digits, 0, digits.length);
  }

  /** @param {boolean} isSigned */
  function absorbDoubleWord(isSigned) {
    const start = take(8);
    const high = isSigned ? view.getInt32(start + 4, true) : view.getUint32(start + 4, true);
    if (high >= -EXACT_HIGH_WORD && high < EXACT_HIGH_WORD) absorbNumber(high * 2 ** 32 + view.getUint32(start, true));
    else absorbInteger(isSigned ? view.getBigInt64(start, true) : view.getBigUint64(start, true));
  }

  function absorbDigits() {
    const digits = keyDecoder.decode(bytes.subarray(takeCounted(), at));
    if (!/^(0|-?[1-9]\d*)$/.test(digits)) throw MALFORMED;
    absorbInteger(BigInt(digits));
  }

  function skipValue() {
    let open = 0;
    do {
      const tag = bytes[at++];
      if (tag === TAG.END) open--;
      else if (tag >= TAG.LIST && tag <= TAG.MAP) open++;
      else if (tag === TAG.BIG || tag === TAG.TEXT) takeCounted();
      else if (tag <= TAG.F64) take(tag < TAG.I32 ? 0 : tag === TAG.I32 ? 4 : 8);
      else throw MALFORMED;
    } while (open > 0);
    if (open < 0) throw MALFORMED;
  }

  /** @type {(mask: Mask | undefined, depth: number) => void} */
  function absorbValue(mask, depth) {
    if (mask !== undefined && mask.ignored) {
      skipValue();
      return mark(MARK.NULL, 0);
    }
    const tag = bytes[at++];
    if (tag === TAG.I32) absorbNumber(view.getInt32(take(4), true));
    else if (tag === TAG.F64) absorbNumber(view.getFloat64(take(8), true));
    else if (tag === TAG.NULL) mark(MARK.NULL, 0);
    else if (tag === TAG.FALSE || tag === TAG.TRUE) mark(MARK.BOOL, tag - TAG.FALSE);
    else if (tag === TAG.TEXT) absorbBytes(MARK.TEXT, bytes, takeCounted(), at);
    else if (tag === TAG.I64 || tag === TAG.U64) absorbDoubleWord(tag === TAG.I64);
    else if (tag === TAG.BIG) absorbDigits();
    else if (depth === MAX_DEPTH) throw MALFORMED;
    else if (tag === TAG.RECORD || tag === TAG.MAP) absorbUnordered(MARK.MAP, mask, depth + 1);
    else if (tag !== TAG.LIST) throw MALFORMED;
    else if (mask !== undefined && mask.unordered) absorbUnordered(MARK.BAG, mask, depth + 1);
    else absorbList(mask, depth + 1);
  }

  /** @type {(mask: Mask | undefined, depth: number) => void} */
  function absorbList(mask, depth) {
    mark(MARK.LIST_START, 0);
    let count = 0;
    for (; bytes[at] !== TAG.END; count++) absorbValue(mask && maskAt(mask, count), depth);
    at++;
    mark(MARK.LIST_END, count);
  }

  /**
   * Sums the entries of a map, or the items of a list whose order does not count.
   * @type {(kind: number, mask: Mask | undefined, depth: number) => void}
   */
  function absorbUnordered(kind, mask, depth) {
    const outerLow = words[0];
    const outerHigh = words[1];
    let low = 0;
    let high = 0;
    let count = 0;
    while (bytes[at] !== TAG.END) {
      restart();
      if (kind === MARK.BAG) absorbValue(mask && maskAt(mask, count), depth);
      else if (!absorbEntry(mask, depth)) continue;
      spread();
      low = (low + words[0]) | 0;
      high = (high + words[1]) | 0;
      count++;
    }
    at++;
    resume(outerLow, outerHigh);
    mark(kind, count);
    absorb(low, high);
  }

  /**
   * Says whether the entry counts.
   * @type {(mask: Mask | undefined, depth: number) => boolean}
   */
  function absorbEntry(mask, depth) {
    if (bytes[at++] !== TAG.TEXT) throw MALFORMED;
    const start = takeCounted();
    const entryMask = mask && (mask.keys.size === 0 ? mask.any : maskAt(mask, keyDecoder.decode(bytes.subarray(start, at))));
    if (bytes[at] === TAG.NULL || (entryMask !== undefined && entryMask.ignored)) {
      skipValue();
      return false;
    }
    absorbBytes(MARK.TEXT, bytes, start, at);
    absorbValue(entryMask, depth);
    return true;
  }

  __samerun.digestEncoded = (state, over, rules, out, place) => {
    if (state.length > MAX_BYTES) return null;
    if (view.buffer !== state.buffer) view = new DataView(state.buffer);
    bytes = state;
    offset = state.byteOffset;
    at = 0;
    begin(over, rules);
    try {
      absorbValue(rules.mask, 0);
    } catch (error) {
      if (error === MALFORMED) return null;
      throw error;
    }
    return at === state.length ? finish(out, place) : null;
  };
})();
