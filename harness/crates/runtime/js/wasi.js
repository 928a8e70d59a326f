// The WASI of `docs/abi.md`, as `src/wasm/wasi.rs` has it. Its clock and random bytes are the stand-ins'.
(() => {
  "use strict";

  const samerun = __samerun;
  const [SUCCESS, BADF, FAULT, INVAL, NOSYS] = [0, 8, 21, 28, 52];
  const [REALTIME_CLOCK, LAST_CLOCK] = [0, 3];
  const [WAIT_BYTES, EVENT_BYTES] = [48, 32];
  const [STANDARD_ERROR, KEPT_ERROR_BYTES] = [2, 1000];
  const UPTIME_MS = 1000;
  /** The last monotonic reading, and what is added to keep later games' readings above it. */
  let [monotonicMs, monotonicLeadMs] = [0, 0];
  /** The end of what one call into the game has written to standard error.
   * @type {{ call: number, bytes: number[] }} */
  let errors = { call: -1, bytes: [] };

  samerun.onOpen.push(() => void ([monotonicMs, monotonicLeadMs] = [0, samerun.surroundings > 1 ? UPTIME_MS : 0]));

  function readMonotonic() {
    const ownMs = Math.floor(performance.now());
    if (samerun.surroundings > 1) monotonicLeadMs = Math.max(monotonicLeadMs, monotonicMs - ownMs);
    return (monotonicMs = ownMs + monotonicLeadMs);
  }

  /** @type {(memory: DataView, start: number, end: number) => void} */
  function keepErrors({ buffer }, start, end) {
    if (end > buffer.byteLength) return;
    const earlier = errors.call === samerun.calls ? errors.bytes : [];
    const text = new Uint8Array(buffer, start, end - start).subarray(-KEPT_ERROR_BYTES);
    errors = { call: samerun.calls, bytes: [...earlier, ...text].slice(-KEPT_ERROR_BYTES) };
  }

  samerun.withErrors = (message) => {
    const text = errors.call === samerun.calls ? new TextDecoder().decode(Uint8Array.from(errors.bytes)).trim() : "";
    return text ? `${message}, after it wrote: ${text}` : message;
  };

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

  /** @type {WasiCalls} */
  const CALLS = {
    args_get() {},
    environ_get() {},
    sched_yield() {},
    args_sizes_get: writeNone,
    environ_sizes_get: writeNone,
    clock_res_get: (memory, clock, at) => writeTime(memory, clock, at, 1),
    clock_time_get: (memory, clock, _precision, at) => writeTime(memory, clock, at, clock === REALTIME_CLOCK ? Date.now() : readMonotonic()),
    random_get(memory, at, length) {
      const bytes = new Uint8Array(memory.buffer, at, length);
      for (let place = 0, word = 0; place < length; place++, word >>>= 8) {
        if (place % 4 === 0) word = Math.random() * 2 ** 32;
        bytes[place] = word;
      }
    },
    fd_write(memory, file, vectors, count, written) {
      if (file !== 1 && file !== 2) return BADF;
      const table = new DataView(memory.buffer, vectors, 8 * count);
      let total = 0;
      for (let vector = 0; vector < count; vector++) {
        const [start, length] = [0, 4].map((part) => table.getUint32(8 * vector + part, true));
        if (file === STANDARD_ERROR) keepErrors(memory, start, start + length);
        total += length;
      }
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

  samerun.wasiCall = (name, memory, fileCalls) => {
    const calls = { ...CALLS, ...fileCalls };
    if (!Object.hasOwn(calls, name)) return () => (/^(fd|path)_/.test(name) ? BADF : NOSYS);
    return (...parameters) => {
      const unsigned = parameters.map((value) => (typeof value === "number" ? value >>> 0 : value));
      try {
        return calls[name](new DataView(memory().buffer), ...unsigned) ?? SUCCESS;
      } catch (error) {
        if (typeof error === "number") return error;
        if (error instanceof RangeError) return FAULT;
        throw error;
      }
    };
  };
})();
