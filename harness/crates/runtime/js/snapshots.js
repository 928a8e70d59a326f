// Copies of a game's object graph, for exploring. What a copy misses, such as a closure or a private
// field, shows when the search replays the run.
(() => {
  "use strict";

  const { keys, create, getPrototypeOf, isFrozen, prototype: plainPrototype } = Object;
  const { isArray } = Array;
  const { isView } = ArrayBuffer;
  const MOST_OBJECTS = 50000;
  const TOO_LARGE = Symbol("too large");

  /** @type {Map<object, unknown>} */
  let copies = new Map();

  /** @type {(value: any) => any} */
  const copyOf = (value) => (typeof value !== "object" || value === null ? value : (copies.get(value) ?? copyObject(value)));

  /** @type {(value: any) => any} */
  function copyObject(value) {
    if (copies.size > MOST_OBJECTS) throw TOO_LARGE;
    if (isArray(value)) {
      const items = value.slice();
      copies.set(value, items);
      for (let at = 0; at < items.length; at++) if (typeof items[at] === "object") items[at] = copyOf(items[at]);
      return items;
    }
    const prototype = getPrototypeOf(value);
    const copy = prototype === plainPrototype ? { ...value } : emptyLike(value, prototype);
    copies.set(value, copy);
    if (copy === value || isView(value)) return copy;
    if (value instanceof Map) for (const [key, item] of value) copy.set(copyOf(key), copyOf(item));
    else if (value instanceof Set) for (const item of value) copy.add(copyOf(item));
    for (const key of keys(value)) if (prototype !== plainPrototype || typeof value[key] === "object") copy[key] = copyOf(value[key]);
    return copy;
  }

  /** @type {(value: any, prototype: any) => any} */
  function emptyLike(value, prototype) {
    if (isView(value)) return new prototype.constructor(copyOf(value.buffer), value.byteOffset, /** @type {any} */ (value).length ?? value.byteLength);
    if (value instanceof ArrayBuffer) return value.slice(0);
    if (value instanceof Map || value instanceof Set) return Reflect.construct(value instanceof Map ? Map : Set, [], prototype.constructor);
    return isFrozen(value) || value instanceof RegExp ? value : create(prototype);
  }

  __samerun.UNCOPYABLE = Symbol("uncopyable");
  __samerun.copy = (game) => {
    if (game === __samerun.UNCOPYABLE) return undefined;
    try {
      return { game: copyOf(game) };
    } catch {
      return undefined;
    } finally {
      copies = new Map();
    }
  };
})();
