// A page's state without what is no data: functions, parts of the browser, and links back to an owner.
// An object with none of those is given as it is, so that the line which wrote a field can still be told.
(() => {
  "use strict";

  const { EventTarget, Event } = /** @type {any} */ (globalThis);
  const { keys, getPrototypeOf, prototype: plainPrototype } = Object;
  const { isArray } = Array;
  const OF_BROWSER = /^(Canvas|WebGL|Path2D|CSS|DOM|NodeList|HTMLCollection|Promise|Weak)/;
  const MOST_OBJECTS = 1000000;
  const TOO_LARGE = Symbol("too large");
  /** @type {Set<object>} */
  let owners = new Set();
  let count = 0;

  /** @param {any} value */
  const isOfBrowser = (value) =>
    value === globalThis || value instanceof EventTarget || value instanceof Event || value instanceof NodeList || OF_BROWSER.test(value[Symbol.toStringTag] ?? "") || typeof value.getPropertyValue === "function";

  /** @type {(value: any) => unknown} */
  function plain(value) {
    if (typeof value !== "object" || value === null) return typeof value === "function" || typeof value === "symbol" ? undefined : value;
    if (owners.has(value) || (getPrototypeOf(value) !== plainPrototype && isOfBrowser(value))) return undefined;
    if (ArrayBuffer.isView(value)) return value;
    if (++count > MOST_OBJECTS) throw TOO_LARGE;
    owners.add(value);
    const parts = value instanceof Map ? Object.fromEntries(value) : value instanceof Set ? [...value] : value;
    let copy;
    for (const key of isArray(parts) ? parts.keys() : keys(parts)) {
      const part = parts[key];
      if (typeof part === "number") continue;
      const own = plain(part);
      if (own === part) continue;
      copy ??= isArray(parts) ? parts.slice() : { ...parts };
      if (own === undefined && !isArray(copy)) delete copy[key];
      else copy[key] = own;
    }
    owners.delete(value);
    return copy ?? value;
  }

  __samerun.web.plainState = (state) => {
    [owners, count] = [new Set(), 0];
    try {
      return plain(state);
    } catch (error) {
      // Whatever reads it next names the place where it goes round or grows too large.
      if (error === TOO_LARGE) return state;
      throw error;
    }
  };
})();
