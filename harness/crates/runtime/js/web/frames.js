// Animation frames, and the seeded `Math.random`. A tick is one frame, unless `ambient` splits it into several.
(() => {
  "use strict";

  const samerun = __samerun;
  const { web } = samerun;
  const global = /** @type {any} */ (globalThis);
  const { floor, max, imul } = Math;
  const ROUNDING_TICKS = 1e-7;

  let [tickMs, pace, framesATick] = [0, 1, 1];
  /** Whether a frame is being drawn that a usual run does not have. */
  let isExtraFrame = false;

  /** The frames of a tick are evenly spaced, and the last is at its end. The first tick has one, so that a game's clock starts alike.
   * @param {number} tick */
  const framesIn = (tick) => (tick < 1 || samerun.waiting ? 1 : floor((tick + 1) * framesATick) - floor(tick * framesATick));

  /** @param {(time: number) => void} callback */
  function requestAnimationFrame(callback) {
    if (typeof callback !== "function") throw new TypeError("requestAnimationFrame takes a function");
    const now = samerun.ticksPassed();
    const tick = floor(now + ROUNDING_TICKS);
    const frames = framesIn(tick);
    const frame = floor((now - tick + ROUNDING_TICKS) * frames) + 1;
    // The stack is gone by the time that the callback runs.
    const site = pace !== 1 && samerun.settings.world.probes ? samerun.here() : 0;
    return samerun.atFrame(tick + frame / frames, () => {
      const passed = samerun.tick * tickMs - samerun.earlyMs;
      const time = samerun.waitedMs + passed;
      isExtraFrame = frame < frames;
      callback(pace === 1 ? time : samerun.substitute("frame-time", "requestAnimationFrame", [], time, samerun.waitedMs + passed * pace, site));
      isExtraFrame = false;
    });
  }
  web.nextFrame = () => new Promise((resolve) => void requestAnimationFrame(() => resolve()));

  /** mulberry32, from the FNV-1a hash of a text. Releases rest on these numbers. @param {string} text */
  function generator(text) {
    let word = 0x811c9dc5;
    for (let at = 0; at < text.length; at++) word = imul(word ^ text.charCodeAt(at), 0x01000193);
    return () => {
      word = (word + 0x6d2b79f5) | 0;
      let mixed = imul(word ^ (word >>> 15), word | 1);
      mixed ^= mixed + imul(mixed ^ (mixed >>> 7), mixed | 61);
      return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
    };
  }

  web.seedRandom = (setup) => {
    if (web.site.seedField === null) return;
    const seed = setup[web.site.seedField];
    const [shared, aside] = [generator(typeof seed === "object" ? samerun.stringify(seed) : `${seed}`), generator("aside")];
    // A probe can take a draw out of the shared stream, and so show that the draw is the cause.
    Math.random = () => (!isExtraFrame || samerun.substitute("shared-draw", "Math.random", [], false, true) ? shared() : aside());
  };

  samerun.onOpen.push(({ clocks: [usual, other], world: { screen } }) => {
    [tickMs, pace, isExtraFrame] = [1000 / usual.tickRate, other.pace, false];
    // Fewer frames than ticks would leave ticks with no state to compare.
    const asked = screen.splitsTicks ? Number(screen.frameRate) / Math.round(usual.tickRate) : 1;
    framesATick = asked < 1 ? max(2, 1 / asked) : asked;
    samerun.patch(global, "requestAnimationFrame", requestAnimationFrame);
    for (const name of ["setTimeout", "setInterval"]) {
      const set = global[name];
      /** @type {(callback: unknown, ...rest: unknown[]) => number} */
      const takingText = (callback, ...rest) => set(typeof callback === "function" ? callback : () => web.evaluate(`${callback}`), ...rest);
      samerun.patch(global, name, takingText);
    }
  });
})();
