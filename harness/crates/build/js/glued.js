// A game in a module that wasm-bindgen's glue loads, as a page would. It speaks the ABI of docs/abi.md.

const [SELECT, INIT, PLAY, STATE, INVARIANT, LAST_PANIC, MOVES, CHECKSUM] = [1, 2, 3, 4, 8, 10, 11, 15];
const [NULL, FALSE, TRUE, I32, I64, U64, F64, BIG, TEXT, LIST, RECORD, MAP, END] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];
const [OK, ABSENT] = [0, 1];

/** @type {(tag: number, size: number, write: (view: DataView) => void) => number[]} */
function token(tag, size, write) {
  const bytes = new Uint8Array(size);
  write(new DataView(bytes.buffer));
  return [tag, ...bytes];
}

/** @type {(value: any) => number[]} */
function encode(value) {
  if (value === null || value === undefined) return [NULL];
  if (typeof value === "boolean") return [value ? TRUE : FALSE];
  if (typeof value === "bigint") return token(U64, 8, (view) => view.setBigUint64(0, value, true));
  if (Number.isSafeInteger(value) && !Object.is(value, -0)) return token(I64, 8, (view) => view.setBigInt64(0, BigInt(value), true));
  if (typeof value === "number") return token(F64, 8, (view) => view.setFloat64(0, value, true));
  if (typeof value === "string") {
    const text = new TextEncoder().encode(value);
    return [...token(TEXT, 4, (view) => view.setUint32(0, text.length, true)), ...text];
  }
  if (Symbol.iterator in value) return [LIST, ...[...value].flatMap(encode), END];
  return [RECORD, ...Object.entries(value).flat().flatMap(encode), END];
}

/** @param {Uint8Array} bytes */
function decode(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  let at = 0;
  const take = (/** @type {number} */ size) => (at += size) - size;
  /** @returns {any} */
  function value() {
    const tag = bytes[at++];
    if (tag <= TRUE) return [null, false, true][tag];
    if (tag === I32) return view.getInt32(take(4), true);
    if (tag === F64) return view.getFloat64(take(8), true);
    if (tag === I64) return view.getBigInt64(take(8), true);
    if (tag === U64) return view.getBigUint64(take(8), true);
    if (tag <= TEXT) {
      const start = take(4 + view.getUint32(at, true)) + 4;
      const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(start, at));
      return tag === BIG ? BigInt(text) : text;
    }
    /** @type {any[]} */
    const items = [];
    while (bytes[at] !== END) items.push(tag === LIST ? value() : [value(), value()]);
    at++;
    return tag === LIST ? items : tag === MAP ? new Map(items) : Object.fromEntries(items);
  }
  return value();
}

/** @param {{ initSync?: (module: WebAssembly.Module) => any }} glue @param {string} base64 @param {string} name */
export function open(glue, base64, name) {
  if (!glue.initSync) throw new Error("`glue` exports no `initSync`; make it with `wasm-bindgen --target web`");
  const text = atob(base64);
  const module = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const { memory, samerun_argument: room, samerun_call: call } = glue.initSync(new WebAssembly.Module(module));
  if (!call) throw new Error("the module does not export samerun's ABI; is `export!` in it?");

  /** @type {(operation: number, argument?: Iterable<number>) => Uint8Array} */
  function ask(operation, argument = []) {
    const given = Uint8Array.from(argument);
    const place = room(given.length) >>> 0;
    new Uint8Array(memory.buffer).set(given, place);
    let address;
    try {
      address = call(operation) >>> 0;
    } catch (error) {
      address = call(LAST_PANIC) >>> 0;
      if (new DataView(memory.buffer).getUint32(address, true) === ABSENT) throw error;
    }
    const [status, length] = [0, 4].map((part) => new DataView(memory.buffer).getUint32(address + part, true));
    const body = new Uint8Array(memory.buffer, address + 8, length);
    if (status === OK || (status === ABSENT && operation === INVARIANT)) return body;
    throw new Error(status === ABSENT ? `the module has no game \`${name}\`, or lacks a hook` : new TextDecoder().decode(body));
  }

  ask(SELECT, new TextEncoder().encode(name));
  return {
    init: (/** @type {unknown} */ setup) => (ask(INIT, encode(setup)), {}),
    step: (/** @type {unknown} */ _, /** @type {unknown} */ input) => void ask(PLAY, [...encode(1), ...encode(input), END]),
    state: () => decode(ask(STATE).subarray(1)),
    over: () => ask(STATE)[0] !== 0,
    invariant: () => void ask(INVARIANT),
    checksum: () => decode(ask(CHECKSUM)),
    moves: (/** @type {unknown} */ _, /** @type {number} */ player) => decode(ask(MOVES, [player & 255, player >> 8, 0, 0]).subarray(1)) ?? [],
  };
}
