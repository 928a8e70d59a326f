// From a value to the SDK's encoding, which `docs/abi.md` defines.
(() => {
  "use strict";

  const { keys } = Object;
  const { unwrap, putText } = __samerun;
  const [NULL, FALSE, TRUE, I32, I64, U64, F64, BIG, TEXT, LIST, RECORD, MAP, END] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];
  const MAX_DEPTH = 256;
  const MAX_BYTES = 64 << 20;

  /** Ends a run for a reason that is no exception of the game's. */
  class Stop {
    /** @param {Problem} problem */
    constructor(problem) {
      this.problem = problem;
    }
  }

  let bytes = new Uint8Array(4096);
  let view = new DataView(bytes.buffer);
  let length = 0;
  /** @type {object[]} The objects that are being written, outermost first. */
  let open = [];
  /** @type {(string | number)[]} The way to the value that is being written. */
  let steps = [];
  /** A module that reads an integer field takes only the tags of integers. */
  let isInput = false;

  /** @param {string} what */
  const opaque = (what) => new Stop({ opaque: { what, steps: steps.reverse() } });

  /**
   * Writes a tag, and makes room for what follows it.
   * @param {number} tag
   * @param {number} room
   */
  function start(tag, room = 0) {
    if (length + Math.floor(room / 3) >= MAX_BYTES) throw new Stop("tooLarge");
    if (length + 1 + room > bytes.length) {
      const larger = new Uint8Array(Math.max(2 * bytes.length, length + 1 + room));
      larger.set(bytes);
      bytes = larger;
      view = new DataView(larger.buffer);
    }
    bytes[length++] = tag;
  }

  /** @type {(tag: number, text: string) => void} */
  function counted(tag, text) {
    start(tag, 4 + 3 * text.length);
    const end = putText(text, bytes, length + 4);
    view.setUint32(length, end - length - 4, true);
    length = end;
  }

  /** @type {(value: unknown, mask: Mask | undefined) => void} */
  function write(value, mask) {
    if (mask?.ignored || value === null || value === undefined) start(NULL);
    else if (isInput && (typeof value === "bigint" || (Number.isSafeInteger(value) && value !== (Number(value) | 0)))) {
      start(typeof value === "bigint" ? U64 : I64, 8);
      view.setBigInt64(length, BigInt(/** @type {number} */ (value)), true);
      length += 8;
    } else if (typeof value === "number") {
      const isSmall = Object.is(value | 0, value);
      start(isSmall ? I32 : F64, 8);
      if (isSmall) view.setInt32(length, value, true);
      else view.setFloat64(length, value, true);
      length += isSmall ? 4 : 8;
    } else if (typeof value === "boolean") start(value ? TRUE : FALSE);
    else if (typeof value === "string") counted(TEXT, value);
    else if (typeof value === "bigint") counted(BIG, `${value}`);
    else if (typeof value === "symbol") throw opaque("a symbol");
    else writeObject(/** @type {object} */ (value), mask);
  }

  /** @type {(step: string | number, holder: any, place: string | number, mask: Mask | undefined) => void} */
  function writePart(step, holder, place, mask) {
    const partMask = mask && (mask.keys.get(`${step}`) ?? mask.any);
    steps.push(step);
    if (typeof step === "string") counted(TEXT, step);
    write(partMask?.ignored ? null : holder[place], partMask);
    steps.pop();
  }

  /** @type {(object: object, mask: Mask | undefined) => void} */
  function writeObject(object, mask) {
    if (open.includes(object)) throw opaque("a cycle");
    if (open.length === MAX_DEPTH) throw opaque(`nesting past the limit of ${MAX_DEPTH}`);
    const [kind, contents] = unwrap(object);
    if (kind === "opaque") throw opaque(contents);
    if (kind === "scalar") return write(contents, mask);
    open.push(object);
    start(kind === "list" ? LIST : kind === "map" ? MAP : RECORD);
    if (kind === "list") for (let index = 0; index < contents.length; index++) writePart(index, contents, index, mask);
    else if (kind === "map") for (let at = 0; at < contents.length; at += 2) writePart(`${contents[at]}`, contents, at + 1, mask);
    else for (const key of keys(contents)) writePart(key, contents, key, mask);
    start(END);
    open.pop();
  }

  __samerun.Stop = Stop;
  __samerun.encode = (value, mask, asInput = false) => {
    isInput = asInput;
    [length, open, steps] = [0, [], []];
    write(value, mask);
    return bytes.subarray(0, length);
  };
  __samerun.readMask = ({ ignored, unordered, keys: named, any }) => {
    const children = new Map(keys(named).map((key) => [key, __samerun.readMask(named[key])]));
    return { ignored, unordered, keys: children, any: any ? __samerun.readMask(any) : undefined };
  };
})();
