// The WASI of `docs/abi.md`, as `runtime/wasm/wasi.rs` has it. Its clock and random bytes are the stand-ins'.
(() => {
  "use strict";

  const samerun = __samerun;
  const [SUCCESS, BADF, FAULT, INVAL, NOSYS] = [0, 8, 21, 28, 52];
  const [REALTIME_CLOCK, LAST_CLOCK] = [0, 3];
  const [WAIT_BYTES, EVENT_BYTES] = [48, 32];

  /** @type {(memory: DataView, clock: number, at: number, milliseconds: number) => number | void} */
  function writeTime(memory, clock, at, milliseconds) {
    if (clock > LAST_CLOCK) return INVAL;
    memory.setBigUint64(at, BigInt(Math.floor(milliseconds)) * 1000000n, true);
  }

  /** @type {(memory: DataView, count: number, size: number) => void} */
  function writeNone(memory, count, size) {
    memory.setUint32(count, 0);
    memory.setUint32(size, 0);
  }

  /** @type {Record<string, (memory: DataView, ...parameters: any[]) => number | void>} */
  const CALLS = {
    args_get() {},
    environ_get() {},
    sched_yield() {},
    args_sizes_get: writeNone,
    environ_sizes_get: writeNone,
    clock_res_get: (memory, clock, at) => writeTime(memory, clock, at, 1),
    clock_time_get: (memory, clock, _precision, at) => writeTime(memory, clock, at, clock === REALTIME_CLOCK ? Date.now() : performance.now()),
    random_get(memory, at, length) {
      const bytes = new Uint8Array(memory.buffer, at, length);
      for (let place = 0, word = 0; place < length; place++, word >>>= 8) {
        if (place % 4 === 0) word = Math.random() * 2 ** 32;
        bytes[place] = word;
      }
    },
    fd_write(memory, file, vectors, count, written) {
      if (file !== 1 && file !== 2) return BADF;
      let total = 0;
      for (let vector = 0; vector < count; vector++) total += memory.getUint32(vectors + 8 * vector + 4, true);
      memory.setUint32(written, Math.min(total, 2 ** 32 - 1), true);
    },
    /** Every wait is over at once. */
    poll_oneoff(memory, waits, events, count, woken) {
      const asked = new Uint8Array(memory.buffer, waits, WAIT_BYTES * count).slice();
      const answers = new Uint8Array(memory.buffer, events, EVENT_BYTES * count).fill(0);
      for (let wait = 0; wait < count; wait++) {
        // The caller's own tag, then the kind of event.
        answers.set(asked.subarray(WAIT_BYTES * wait, WAIT_BYTES * wait + 8), EVENT_BYTES * wait);
        answers[EVENT_BYTES * wait + 10] = asked[WAIT_BYTES * wait + 8];
      }
      memory.setUint32(woken, count, true);
    },
  };

  samerun.wasiCall = (name, memory) => {
    if (!Object.hasOwn(CALLS, name)) return () => (/^(fd|path)_/.test(name) ? BADF : NOSYS);
    return (...parameters) => {
      const unsigned = parameters.map((value) => (typeof value === "number" ? value >>> 0 : value));
      try {
        return CALLS[name](new DataView(memory().buffer), ...unsigned) ?? SUCCESS;
      } catch (error) {
        if (error instanceof RangeError) return FAULT;
        throw error;
      }
    };
  };
})();
