// The timers of surroundings 1, which fire only while a promise is waited for, and then at once.
__samerun.onOpen.push(() => {
  "use strict";

  const global = /** @type {any} */ (globalThis);
  const cancelled = new Set();
  let timers = 0;
  global.setTimeout = (/** @type {Function} */ callback, /** @type {number} */ _delay, /** @type {unknown[]} */ ...rest) => {
    const timer = ++timers;
    if (__samerun.waiting) void Promise.resolve().then(() => cancelled.has(timer) || callback(...rest));
    return timer;
  };
  global.clearTimeout = (/** @type {number} */ timer) => void cancelled.add(timer);
  global.setInterval = global.requestAnimationFrame = () => ++timers;
  global.clearInterval = global.cancelAnimationFrame = () => {};
});
