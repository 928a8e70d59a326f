// `crypto.subtle`: the engine's own, with each result handed over in a task.
(() => {
  "use strict";

  const samerun = __samerun;
  const global = /** @type {any} */ (globalThis);
  const native = global.crypto?.subtle;
  const METHODS = "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey";

  /** @type {(name: string) => (...inputs: unknown[]) => Promise<unknown>} */
  const method = (name) => (...inputs) =>
    native ? samerun.later(`crypto.subtle.${name}`, native[name](...inputs)) : samerun.lacks("crypto.subtle");

  samerun.onOpen.push(() => {
    global.crypto.subtle = Object.fromEntries(METHODS.split(" ").map((name) => [name, method(name)]));
  });
})();
