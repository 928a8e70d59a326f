// What each kind of object in a state is compared as. Arrays, and objects with fields, need no asking.

/**
 * A map's entries are each key as text and then its value.
 * @typedef {["list", any] | ["record", any] | ["map", unknown[]] | ["scalar", unknown] | ["opaque", string]} Unwrapped
 */

const { keys, getPrototypeOf, prototype: plainPrototype } = Object;

/** @type {(map: Map<unknown, unknown>) => Unwrapped} */
function entriesOf(map) {
  const entries = [];
  let hasText = false;
  let hasOthers = false;
  for (const [key, value] of map) {
    const isText = typeof key === "string";
    if (!isText && typeof key !== "bigint" && typeof key !== "boolean" && !Number.isSafeInteger(key)) {
      return ["opaque", "a Map whose keys are not text or integers"];
    }
    hasText ||= isText;
    hasOthers ||= !isText;
    entries.push(String(key), value);
  }
  if (hasText && hasOthers && new Set([...map.keys()].map(String)).size < map.size) {
    return ["opaque", "a Map with two keys that read the same as text"];
  }
  return ["map", entries];
}

/** @param {object} object @returns {Unwrapped} */
export const unwrap = (object) => {
  if (typeof object === "function") return ["opaque", "a function"];
  if (Array.isArray(object)) return ["list", object];
  if (object instanceof DataView) return ["list", new Uint8Array(object.buffer, object.byteOffset, object.byteLength)];
  if (ArrayBuffer.isView(object)) return ["list", object];
  if (object instanceof Map) return entriesOf(object);
  if (object instanceof Set) return ["list", [...object]];
  if (object instanceof ArrayBuffer) return ["list", new Uint8Array(object)];
  const isBoxed = object instanceof Number || object instanceof String || object instanceof Boolean;
  if (isBoxed || object instanceof Date) return ["scalar", object.valueOf()];
  const prototype = getPrototypeOf(object);
  if (prototype === plainPrototype || prototype === null || keys(object).length > 0) return ["record", object];
  return ["opaque", `an instance of ${prototype.constructor?.name || "a class"} with no visible field`];
};
