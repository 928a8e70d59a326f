// Undoes what a game does to the global object and to the built-ins, so that one engine serves many runs.
(() => {
  "use strict";

  const { ownKeys, getOwnPropertyDescriptor, defineProperty, deleteProperty, getPrototypeOf, isExtensible } = Reflect;
  const { is } = Object;
  const NAMES =
    "Object Function Array String Number Boolean BigInt Symbol Math JSON Reflect Date RegExp Error Promise " +
    "Map Set WeakMap WeakSet ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array " +
    "Int32Array Uint32Array Float32Array Float64Array";
  const global = /** @type {any} */ (globalThis);
  const builtIns = [...NAMES.split(" ").map((name) => global[name]), getPrototypeOf(Uint8Array)];
  /** @type {any[]} */
  const watched = [global, ...new Set(__samerun.web?.shared), ...builtIns.flatMap((builtIn) => (builtIn.prototype ? [builtIn, builtIn.prototype] : [builtIn]))];
  // These are written by every match, and cannot be set.
  const IS_MATCH_RESULT = /^(\$.|input|lastMatch|lastParen|leftContext|rightContext)$/;

  /** @typedef {{object: any, keys: PropertyKey[], descriptors: PropertyDescriptor[]}} Snapshot */

  /** @type {(object: any) => Snapshot} */
  function snapshot(object) {
    const keys = ownKeys(object);
    return { object, keys, descriptors: keys.map((key) => getOwnPropertyDescriptor(object, key) ?? {}) };
  }

  /** @type {(snapshot: Snapshot, at: number) => boolean} */
  function holds({ object, keys, descriptors }, at) {
    const was = descriptors[at];
    const key = keys[at];
    if ("value" in was) return is(object[key], was.value) || (object === RegExp && IS_MATCH_RESULT.test(String(key)));
    const now = getOwnPropertyDescriptor(object, key);
    return now !== undefined && now.get === was.get && now.set === was.set;
  }

  /**
   * It calls no method that a game may have replaced.
   * @param {Snapshot} snapshot
   */
  function isUnchanged(snapshot) {
    const keys = ownKeys(snapshot.object);
    if (keys.length !== snapshot.keys.length) return false;
    for (let at = 0; at < keys.length; at++) if (keys[at] !== snapshot.keys[at] || !holds(snapshot, at)) return false;
    return true;
  }

  /** @param {Snapshot} snapshot */
  function restore(snapshot) {
    const { object, keys, descriptors } = snapshot;
    if (isUnchanged(snapshot)) return isExtensible(object);
    let isRestored = isExtensible(object);
    const known = /** @type {any} */ ({ __proto__: null });
    for (let at = 0; at < keys.length; at++) {
      known[keys[at]] = true;
      if (!holds(snapshot, at) && !defineProperty(object, keys[at], descriptors[at])) isRestored = false;
    }
    const now = ownKeys(object);
    for (let at = 0; at < now.length; at++) if (!known[now[at]] && !deleteProperty(object, now[at])) isRestored = false;
    return isRestored;
  }

  /** @type {Snapshot[] | undefined} */
  let snapshots;
  __samerun.keepGlobals = () => {
    // The preludes replace a few things for each run, and those are theirs to undo.
    const kept = (snapshots = snapshots?.map((old) => (isUnchanged(old) ? old : snapshot(old.object))) ?? watched.map(snapshot));
    return () => {
      let isRestored = true;
      for (let at = 0; at < kept.length; at++) if (!restore(kept[at])) isRestored = false;
      return isRestored;
    };
  };
})();
