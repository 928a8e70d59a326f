// Reads the moves and the bot's inputs that a wasm module has encoded, as `docs/abi.md` has it.
__samerun.decode = (bytes) => {
  "use strict";

  const [I32, I64, U64, F64, BIG, TEXT, LIST, END] = [3, 4, 5, 6, 7, 8, 9, 12];
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  const take = (/** @type {number} */ count) => (at += count) - count;
  const integer = (/** @type {bigint} */ exact) => (Number.isSafeInteger(Number(exact)) ? Number(exact) : exact);

  /** @returns {any} */
  function read() {
    const tag = view.getUint8(take(1));
    if (tag < I32) return [null, false, true][tag];
    if (tag === I32) return view.getInt32(take(4), true);
    if (tag === I64) return integer(view.getBigInt64(take(8), true));
    if (tag === U64) return integer(view.getBigUint64(take(8), true));
    if (tag === F64) return view.getFloat64(take(8), true);
    if (tag <= TEXT) {
      const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(take(view.getUint32(take(4), true)), at));
      return tag === BIG ? integer(BigInt(text)) : text;
    }
    const parts = [];
    while (bytes[at] !== END) parts.push(tag === LIST ? read() : [read(), read()]);
    at++;
    return tag === LIST ? parts : Object.fromEntries(parts);
  }

  return read();
};
