// The stand-ins that every engine gives a game: random streams and a silent console.
(() => {
  "use strict";

  const samerun = __samerun;
  const { imul } = Math;
  const { defineProperty, getOwnPropertyDescriptor } = Object;
  const global = /** @type {any} */ (globalThis);

  /** @type {[object: any, key: PropertyKey, original: PropertyDescriptor | undefined][]} */
  const patches = [];
  samerun.patch = (object, key, value) => {
    patches.push([object, key, getOwnPropertyDescriptor(object, key)]);
    defineProperty(object, key, { value, writable: true, configurable: true });
  };

  /** In the order of `Hook` in `src/request.rs`, with the two that are no hooks. Releases rest on these positions. */
  const CALLERS = ["modules", "init", "step", "state", "save", "load", "render", "invariant", "draw", "moves", "bot", "timers", "checksum", "restore", "record", "import"];

  /**
   * It is set from the tick at each call, so that a loaded game draws what the saved one would have.
   * `src/wasm/wasi.rs` has the same generator for WASI.
   * @param {number} seed
   */
  function randomStream(seed) {
    let seededAtCall = -1;
    let [generator, key] = [0, 0];
    return () => {
      if (seededAtCall !== samerun.calls) {
        seededAtCall = samerun.calls;
        generator = imul(samerun.tick + 1, 0x9e3779b1) ^ imul(seed, 0x85ebca77);
        key = samerun.surroundings === 1 ? 0 : imul((samerun.tick << 4) | CALLERS.indexOf(samerun.caller), 0xc2b2ae3d);
      }
      generator = (generator + 0x6d2b79f5) | 0;
      let mixed = imul(generator ^ (generator >>> 15) ^ key, generator | 1);
      mixed ^= mixed + imul(mixed ^ (mixed >>> 7), mixed | 61);
      return ((mixed ^ (mixed >>> 14)) >>> 0) / 4294967296;
    };
  }

  /** @param {(name: string) => () => number} source */
  const cryptoFrom = (source) => ({
    /** @param {ArrayBufferView} array */
    getRandomValues(array) {
      const draw = source("crypto.getRandomValues");
      new Uint8Array(array.buffer, array.byteOffset, array.byteLength).forEach((_, at, bytes) => (bytes[at] = draw() * 256));
      return array;
    },
    randomUUID() {
      const draw = source("crypto.randomUUID");
      return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => ((draw() * 16) | 0).toString(16));
    },
  });

  samerun.onOpen.push(({ world }) => {
    // An engine outside samerun's process serves many requests, each in its own world.
    for (let patch; (patch = patches.pop()); ) {
      if (patch[2]) defineProperty(patch[0], patch[1], patch[2]);
      else delete patch[0][patch[1]];
    }
    samerun.substitute = (_substitution, _name, _inputs, _usual, other) => other;

    const usual = randomStream(0);
    const other = randomStream(world.randomSeed);
    /** @param {string} name */
    const source = (name) => (world.randomSeed === 0 ? usual : () => samerun.substitute("random", name, [], usual(), other()));
    Math.random = source("Math.random");
    samerun.patch(global, "crypto", cryptoFrom(source));

    const ignore = () => {};
    global.console = new Proxy({}, { get: () => ignore });
    global.print = ignore;
  });
})();
