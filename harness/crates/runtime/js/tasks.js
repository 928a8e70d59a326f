// The event loop. Each call into the game is a task, after which its promise jobs run, and then the
// timers that are due by the next tick. Time is the game's own, so nothing is really waited for.
(() => {
  "use strict";

  const samerun = __samerun;
  const global = /** @type {any} */ (globalThis);
  const NativePromise = Promise;
  const { max, floor } = Math;
  /** Engines make a shorter timer this long, so a chain of them cannot hold up a tick for ever. */
  const SHORTEST_MS = 1;
  const LONGEST_MS = 2 ** 31 - 1;
  /** Keeps six ticks of a sixtieth of a second from falling short of 100 ms. */
  const ROUNDING_MS = 1e-6;
  /** How long the engine's own work takes under another clock. */
  const SLOW_WORK_TICKS = 3;

  /**
   * @typedef {object} Task
   * @property {number} id
   * @property {number} due
   * @property {() => void} run
   * @property {boolean} outlivesGame Whether it stays when `init` or `load` replaces the game.
   * @property {boolean} [isFrame] With a DOM, a frame comes after the timers that are due with it.
   * @property {Promise<unknown>} [ready] The engine's own work, which must end first.
   */
  /** @type {Task[]} In the order in which they run. */
  let queue = [];
  /** @type {{ thrown: unknown } | undefined} */
  let uncaught;
  let [now, timeOfTickZero, tickMs, lastId, hasGame] = [0, 0, 0, 0, false];
  /** How much faster than usual the world's clock runs. */
  let pace = 1;
  let hasDom = false;
  /** The last id that was given out before the first game. */
  let lastIdOfModules = 0;
  let onScheduled = () => {};

  /** @param {Task} task */
  function schedule(task) {
    let at = queue.length;
    const margin = (/** @type {Task} */ other) => (other.isFrame && !task.isFrame ? -ROUNDING_MS : ROUNDING_MS);
    while (at > 0 && queue[at - 1].due > task.due + margin(queue[at - 1])) at--;
    queue.splice(at, 0, task);
    onScheduled();
    return task.id;
  }

  /** @type {(name: string, usual: number, other: number) => number} */
  const paced = (name, usual, other) => (pace === 1 ? usual : samerun.substitute("clock", name, [], usual, other));

  /** @type {(name: string) => (callback: Function, delay?: unknown, ...rest: unknown[]) => number} */
  const timer = (name) => (callback, delay, ...rest) => {
    const asked = Number(delay) >= SHORTEST_MS && Number(delay) <= LONGEST_MS ? floor(Number(delay)) : SHORTEST_MS;
    const wait = paced(name, asked, max(SHORTEST_MS, asked / pace));
    /** @type {Task} */
    const task = { id: ++lastId, due: now + wait, outlivesGame: !hasGame, run() {
      if (name === "setInterval") schedule({ ...task, due: now + wait });
      callback.apply(hasDom ? global : undefined, rest);
    } };
    return schedule(task);
  };

  /** @param {(time: number) => void} callback */
  function requestAnimationFrame(callback) {
    const nextTick = floor((now - timeOfTickZero + ROUNDING_MS) / tickMs) + 1;
    return schedule({ id: ++lastId, due: timeOfTickZero + nextTick * tickMs, outlivesGame: !hasGame, run: () => callback(global.performance.now()) });
  }

  /** @param {unknown} id */
  function cancel(id) {
    const at = queue.findIndex((task) => task.id === Number(id));
    if (at >= 0) queue.splice(at, 1);
  }

  /** @param {() => void} callback */
  function queueMicrotask(callback) {
    void NativePromise.resolve().then(() => {
      try {
        callback();
      } catch (thrown) {
        uncaught ??= { thrown };
      }
    });
  }

  samerun.later = (name, work) =>
    new NativePromise((resolve) => {
      // With a DOM, the pace is that of the frames, and says nothing of how fast the engine works.
      const due = hasDom ? now : now + paced(name, 0, SLOW_WORK_TICKS * tickMs);
      schedule({ id: NaN, due, outlivesGame: !(hasDom && hasGame), ready: work?.catch(() => {}), run: () => resolve(work) });
    });

  samerun.soon = (run, work) => {
    /** @type {unknown} */
    let result;
    schedule({ id: NaN, due: now, outlivesGame: !hasGame, ready: work?.then((value) => (result = value)), run: () => run(result) });
  };
  samerun.ticksPassed = () => (now - timeOfTickZero) / tickMs;
  samerun.atFrame = (ticks, run) => schedule({ id: ++lastId, due: timeOfTickZero + ticks * tickMs, outlivesGame: !hasGame, isFrame: true, run });

  /** @type {(() => void) | undefined} */
  let idler;
  samerun.idle = () => new NativePromise((resolve) => void (idler = resolve));
  samerun.wake = () => {
    const waiting = idler;
    idler = undefined;
    waiting?.();
    return waiting !== undefined;
  };

  async function runJobs() {
    await samerun.idle();
    if (uncaught) throw uncaught.thrown;
  }

  async function runNext() {
    const task = /** @type {Task} */ (queue.shift());
    now = max(now, task.due);
    if (task.ready) await task.ready;
    task.run();
    await runJobs();
  }

  /** With a DOM, each task of a tick sees its own time on the clock. @type {(time: number, isTick?: boolean) => Promise<void>} */
  async function runUntil(time, isTick) {
    while (queue.length > 0 && queue[0].due <= time + ROUNDING_MS) {
      if (hasDom && isTick) samerun.earlyMs = max(0, time - max(now, queue[0].due));
      await runNext();
    }
    samerun.earlyMs = 0;
  }

  samerun.settle = async (tick) => {
    await runJobs();
    const time = timeOfTickZero + tick * tickMs;
    samerun.enter("timers", tick);
    if (queue.length > 0) await runUntil(time, true);
    now = time;
  };

  samerun.wait = async (start) => {
    let hasEnded = false;
    const result = (async () => start())();
    const end = () => void ((hasEnded = true), onScheduled());
    result.then(end, end);
    await runJobs();
    for (;;) {
      if (hasEnded) break;
      if (queue.length > 0) {
        samerun.waitedMs += max(0, queue[0].due - now);
        await runNext();
      } else {
        await new NativePromise((resolve) => void (onScheduled = () => resolve(undefined)));
        await runJobs();
      }
    }
    const [value, time] = [await result, now];
    const [frames, others] = [true, false].map((isFrame) => queue.filter((task) => !!task.isFrame === isFrame));
    // The frames count from here, so that the first tick has just one.
    queue = others;
    timeOfTickZero = hasDom ? time - samerun.tick * tickMs : timeOfTickZero;
    for (const frame of frames) schedule({ ...frame, due: time + tickMs });
    await runUntil(time + SHORTEST_MS);
    [now, timeOfTickZero] = [time, time - samerun.tick * tickMs];
    return value;
  };

  samerun.onOpen.push(({ clocks: [usual, other], usualSize }) => {
    hasDom = usualSize !== null;
    [queue, uncaught, now, timeOfTickZero, lastId, hasGame] = [[], undefined, 0, 0, 0, false];
    [tickMs, pace] = [1000 / usual.tickRate, other.pace];
    const timers = { setTimeout: timer("setTimeout"), setInterval: timer("setInterval"), requestAnimationFrame, queueMicrotask };
    Object.assign(timers, { clearTimeout: cancel, clearInterval: cancel, cancelAnimationFrame: cancel });
    for (const [name, standIn] of Object.entries(timers)) samerun.patch(global, name, standIn);
    for (const name of global.WebAssembly ? ["compile", "instantiate"] : []) {
      const native = global.WebAssembly[name];
      samerun.patch(global.WebAssembly, name, (/** @type {unknown[]} */ ...inputs) => samerun.later(`WebAssembly.${name}`, native(...inputs)));
    }
    samerun.onNewGame.push(() => {
      if (!hasGame) lastIdOfModules = lastId;
      hasGame = true;
      queue = queue.filter((task) => task.outlivesGame);
      if (!hasDom) return;
      // Such a game reads its timers' ids and exact times, which must not tell of an earlier one.
      for (const task of queue) task.due -= now;
      [now, timeOfTickZero, lastId] = [0, -samerun.tick * tickMs, lastIdOfModules];
    });
  });
})();
