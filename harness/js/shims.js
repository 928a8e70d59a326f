// The globals that browsers have and bare shells lack.
(() => {
  const global = /** @type {any} */ (globalThis);
  global.self ??= global;
})();
