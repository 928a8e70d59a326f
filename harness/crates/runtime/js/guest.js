// Holds a game to its contract, the same way in every engine.
(() => {
  "use strict";

  // A game may replace any global, so these are taken before it runs.
  const { keys, getPrototypeOf } = Object;
  const { parse, stringify } = JSON;
  const { imul } = Math;
  const HOOKS = ["state", "over", "save", "load", "render", "invariant", "draw"];
  const MISSING_FEATURE = /\b(WebAssembly|Intl|SharedArrayBuffer|Atomics|Temporal)\b/;
  const OUT_OF_STACK = /call stack size|too much recursion|stack overflow/i;
  const OUT_OF_MEMORY = /out of memory|allocation (failed|size overflow)|invalid string length|string too long/i;

  class Unfit extends Error {}
  /** Set once the engine is found to lack something, since the game may catch what is thrown.
   * @type {Unfit | undefined} */
  let lack;

  /** @type {Samerun["lacks"]} */
  function lacks(feature) {
    throw (lack ??= new Unfit(`this engine cannot run the game, since it has no ${feature}`));
  }

  /** @type {Samerun["refuse"]} */
  function refuse(message, cause) {
    throw Object.assign(new Unfit(`${message}: ${cause}`), { stack: /** @type {any} */ (cause)?.stack });
  }

  /** @param {any} value */
  const isPromise = (value) => typeof value?.then === "function";

  /** @type {(hook: string, promise: Promise<unknown>, advice: string) => never} */
  function refusePromise(hook, promise, advice) {
    promise.then(undefined, () => {});
    throw new Unfit(`\`${hook}\` returns a promise. ${advice}`);
  }

  /** @param {any} result */
  function readOver(result) {
    if (typeof result === "boolean" || samerun.surroundings === 1) return !!result;
    if (isPromise(result)) refusePromise("over", result, "That always counts as true, so no tick would be played: drop `async`");
    if (typeof result === "function") throw new Unfit("`over` returns a function, which always counts as true; call it");
    return !!result;
  }

  /** @param {any} result */
  function checkInvariant(result) {
    if (result === undefined) return;
    if (isPromise(result)) refusePromise("invariant", result, "It would fail too late to be seen: drop `async`");
    if (result instanceof Error) throw result;
    if (result === false) throw "`invariant` returned false";
    if (typeof result === "string" && result !== "") throw result;
  }

  /** @type {(_key: string, value: any) => unknown} */
  const revive = (_key, value) => (value?.$int ? BigInt(value.$int) : value?.$bytes ? Uint8Array.from(value.$bytes) : value);
  const READERS = { wide: BigInt, move: parse, nested: (/** @type {string} */ text) => parse(text, text.includes('{"$') ? revive : undefined) };

  /** A literal is several times faster than a loop. @type {Samerun["objectMaker"]} */
  function objectMaker(fields, players) {
    const key = (/** @type {string} */ name) => (name === "__proto__" ? '["__proto__"]' : stringify(name));
    const record = (/** @type {number} */ player) =>
      `{${fields.map(({ name, form }, field) => `${key(name)}:${form === "plain" ? "" : form}(v[${player * fields.length + field}])`)}}`;
    const value = players === null ? record(0) : `[${Array.from({ length: players }, (_, player) => record(player))}]`;
    return new Function(`{${keys(READERS)}}`, `return (v) => (${value})`)(READERS);
  }

  /** The moves as a tape would hold them. @param {any} listed */
  function readMoves(listed) {
    if (isPromise(listed)) refusePromise("moves", listed, "It must give the list itself: drop `async`");
    if (listed === undefined || listed === null) return [];
    if (typeof listed !== "object" || !(Symbol.iterator in listed)) throw new Unfit("`moves` must return a list");
    const moves = [...listed];
    try {
      return parse(stringify(moves));
    } catch (error) {
      throw new Unfit(`\`moves\` lists a move that is not JSON: ${error}`);
    }
  }

  /** What is no input at all is thrown, since an older game may mean something else by `bot`.
   * @type {(given: any, fields: Field[]) => Record<string, unknown>} */
  function readBotsInput(given, fields) {
    if (isPromise(given)) refusePromise("bot", given, "It must give the input itself: drop `async`");
    if (given === undefined || given === null) return {};
    if (typeof given !== "object" || Array.isArray(given)) throw "it must return one player's input, as an object";
    const stray = keys(given).find((key) => !fields.some(({ name }) => name === key));
    if (stray !== undefined) throw `it gives \`${stray}\`, which is not a declared input field`;
    const copy = (/** @type {Field} */ { name, form }) => [name, form === "move" ? readMoves([given[name]])[0] : given[name]];
    return Object.fromEntries(fields.map(copy));
  }

  /** A replay file, which reads as its text wherever a string is wanted. */
  class Raw extends Uint8Array {
    toString() {
      return decodeURIComponent(Array.from(this, (byte) => (byte < 16 ? "%0" : "%") + byte.toString(16)).join("")).replace(/^\ufeff/, "");
    }
  }

  /** @param {unknown} recording */
  function readRecording(recording) {
    if (recording instanceof Uint8Array) return recording;
    if (typeof recording !== "string") throw new Unfit("`record` must return a string or a Uint8Array");
    return Uint8Array.from(unescape(encodeURIComponent(recording)), (unit) => unit.charCodeAt(0));
  }

  /** @type {(hook: string, result: any) => unknown} */
  const atOnce = (hook, result) => (isPromise(result) ? refusePromise(hook, result, "It must give the result itself: drop `async`") : result);

  /** @param {number} seed */
  const randomFrom = (seed) => () => {
    seed = (seed + 0x9e3779b9) | 0;
    let word = imul(seed ^ (seed >>> 16), 0x85ebca6b);
    word = imul(word ^ (word >>> 13), 0xc2b2ae35);
    return ((word ^ (word >>> 16)) >>> 0) / 2 ** 32;
  };

  /**
   * Text that changes when the value does, as far as its first few thousand parts go.
   * @param {unknown} root
   */
  function outline(root) {
    let text = "";
    const queue = new Set([root]);
    for (const value of queue) {
      if (text.length > 50000) break;
      const entries = value instanceof Map || value instanceof Set ? [...value] : Object.entries(value ?? {});
      for (const part of entries.flat()) {
        if (typeof part === "object" && part !== null) queue.add(part);
        else text += `${String(part)},`;
      }
    }
    return text;
  }

  /**
   * Watches for a `step` written as a reducer. Other results, such as a list of events, are harmless.
   * @returns {(game: any, result: any) => void}
   */
  function reducerCheck() {
    /** @type {string | undefined} */
    let before;
    let changesInPlace = false;
    const refuseReducer = () => {
      throw new Unfit(
        "`step` returns a new state and leaves the game unchanged. It must change the game in place: " +
          "`export const step = (game, input) => { Object.assign(game, next(game, input)); };`, " +
          "or keep the state in `game.current` and replace that",
      );
    };
    return (game, result) => {
      if (isPromise(result)) refusePromise("step", result, "It must finish before it returns: drop `async`, and await what it needs in `init`");
      if (samerun.surroundings > 1 && String(result[Symbol.toStringTag]).endsWith("Generator")) {
        throw new Unfit("`step` is a generator, so calling it plays nothing. Keep the generator in the game, and call its `next` in `step`");
      }
      if (typeof game !== "object" || game === null) return typeof game === "function" ? undefined : refuseReducer();
      if (changesInPlace || typeof result !== "object" || getPrototypeOf(result) !== getPrototypeOf(game)) return;
      if (!keys(game).every((key) => key in result)) return;
      const now = outline(game);
      if (before !== undefined && before !== now) changesInPlace = true;
      else if (before === now && outline(result) !== now) refuseReducer();
      before = now;
    };
  }

  /** @param {() => any} start */
  async function wait(start) {
    samerun.waiting = true;
    try {
      return await start();
    } finally {
      samerun.waiting = false;
    }
  }

  /** @type {Samerun["enter"]} */
  function enter(caller, tick) {
    if (lack) throw lack;
    samerun.caller = caller;
    samerun.tick = tick;
    samerun.calls++;
  }

  /** @param {() => Promise<Record<string, any>>} factory */
  async function loadModules(factory) {
    const exports = await samerun.wait(factory).catch((error) => {
      const { how, message, stack } = describe(error);
      throw how ? Object.assign(new Unfit(`the game fails while loading: ${message}`), { stack }) : error;
    });
    // A CommonJS file's exports arrive as the default export.
    const hooks = exports.init === undefined && exports.default?.init ? exports.default : exports;
    for (const name of ["init", "step", ...HOOKS]) {
      if (hooks[name] === undefined && !HOOKS.includes(name)) {
        const found = keys(hooks).filter((key) => hooks[key] !== undefined);
        throw new Unfit(`the game does not export \`${name}\`; it exports ${found.join(", ") || "nothing"}`);
      }
      if (hooks[name] !== undefined && typeof hooks[name] !== "function") {
        throw new Unfit(`the export \`${name}\` is not a function`);
      }
    }
    return hooks;
  }

  /** @type {Samerun["reset"]} */
  function reset(settings) {
    lack = undefined;
    Object.assign(samerun, { settings, surroundings: settings.surroundings, onNewGame: [], waitedMs: 0, earlyMs: 0, watchInput: undefined, watchState: undefined });
    enter("modules", 0);
    for (const prepare of samerun.onOpen) prepare(settings);
  }

  /** @type {Samerun["open"]} */
  async function open(factory, settings) {
    reset(settings);
    const hooks = await loadModules(factory);
    const { init, step, state, over, save, load, restore, render, invariant, draw } = samerun.intercept?.(hooks) ?? hooks;
    // An older game may mean something else by one of these names.
    const [checksum, record, importReplay] = [hooks.checksum, hooks.record, hooks.import].map((own) => (typeof own === "function" ? own : undefined));
    const restoresInPlace = typeof hooks.restore === "function" && hooks.restore.length >= 2;
    const { moves, bot } = hooks;
    if (settings.input.some(({ form }) => form === "move") && typeof moves !== "function") {
      throw new Unfit('a "move" field is declared, so the game must export the function `moves`');
    }
    const { watchInput = (_, make) => make } = samerun;
    const makeSetup = watchInput("setup", objectMaker(settings.setup, null));
    const makeInput = watchInput("input", objectMaker(settings.input, settings.players));
    const checkResult = reducerCheck();
    /** @type {any} */
    let game;
    /** @type {Carried[]} */
    let held = [];

    /** @type {(name: string, hook: ((game: any) => any) | undefined) => ((tick: number) => any) | undefined} */
    const reader = (name, hook) =>
      hook &&
      ((tick) => {
        enter(name, tick);
        const result = hook(game);
        if (lack) throw lack;
        return result;
      });
    /** @type {(hook: string, tick: number, make: () => any) => Promise<void>} */
    const replaceGame = async (hook, tick, make) => {
      enter(hook, tick);
      for (const restart of samerun.onNewGame) restart();
      game = await samerun.wait(make);
      if (game === undefined && !state) throw new Unfit(`\`${hook}\` returns nothing; it must return the game`);
    };
    const readState = reader("state", state) ?? (() => game);
    /** @type {({ game: unknown } | undefined)[]} */
    const snapshots = [];
    /** @param {number} tick */
    function isOver(tick) {
      enter("state", tick);
      return !!over && readOver(over(game));
    }
    return {
      init: (tick, setup) => replaceGame("init", tick, () => init(makeSetup(setup))),
      hold(input) {
        held = input;
      },
      step(tick) {
        if (over && isOver(tick - 1)) return false;
        enter("step", tick - 1);
        const result = step(game, makeInput(held));
        if (result !== undefined && result !== null && result !== game) checkResult(game, result);
        return true;
      },
      settle: samerun.settle,
      over: isOver,
      state: samerun.watchState?.(readState) ?? readState,
      save:
        save &&
        ((tick) => {
          enter("save", tick);
          const saved = save(game);
          if (typeof saved === "string" || saved instanceof Uint8Array) return saved;
          throw new Unfit("`save` must return a string or a Uint8Array");
        }),
      load: load && ((tick, saved) => replaceGame("load", tick, () => load(saved))),
      restore: !restoresInPlace
        ? undefined
        : async (tick, saved) => {
            enter("restore", tick);
            for (const restart of samerun.onNewGame) restart();
            await samerun.wait(() => restore(game, saved));
          },
      checksum: reader("checksum", checksum && ((game) => atOnce("checksum", checksum(game)))),
      record: reader("record", record && ((game) => readRecording(record(game)))),
      import:
        importReplay &&
        ((raw) => {
          enter("import", 0);
          return atOnce("import", importReplay(new Raw(raw)));
        }),
      render: reader("render", render),
      invariant: reader("invariant", invariant && ((game) => checkInvariant(invariant(game)))),
      draw: reader("draw", draw),
      keep: (slot) => (snapshots[slot] = samerun.copy(game)) !== undefined,
      returnTo(slot) {
        const copy = snapshots[slot] && samerun.copy(snapshots[slot].game);
        if (copy) game = copy.game;
        return copy !== undefined;
      },
      moves(tick, player) {
        if (isOver(tick)) return null;
        enter("moves", tick);
        return readMoves(moves(game, player));
      },
      bot:
        typeof bot !== "function"
          ? undefined
          : (tick, player, seed) => {
              if (isOver(tick)) return null;
              enter("bot", tick);
              return readBotsInput(bot(game, player, randomFrom(seed)), settings.input);
            },
    };
  }

  /** @type {Samerun["describe"]} */
  function describe(thrown) {
    const error = lack ?? thrown;
    let message = "an exception that cannot be printed";
    let stack = "";
    try {
      stack = String(/** @type {any} */ (error)?.stack ?? "");
      message = error instanceof Error || typeof error !== "object" ? String(error) : stringify(error);
    } catch {
      // The words above stand.
    }
    if (error instanceof Unfit) return { how: null, message: error.message, stack };
    const feature = error instanceof ReferenceError && MISSING_FEATURE.exec(message)?.[1];
    if (feature && !(feature in globalThis)) {
      return { how: null, message: `this engine cannot run the game, since it has no ${feature}`, stack };
    }
    const how = OUT_OF_STACK.test(message) ? "stack" : OUT_OF_MEMORY.test(message) ? "memory" : "crash";
    return { how, message: message.slice(0, 2000).replace(/\p{Surrogate}/gu, "\ufffd"), stack };
  }

  const samerun = /** @type {Samerun} */ (
    /** @type {Partial<Samerun>} */ ({ tick: 0, calls: 0, waiting: false, onOpen: [], onNewGame: [], enter, reset, wait, open, describe, lacks, refuse, parse, stringify, objectMaker })
  );
  Object.defineProperty(globalThis, "__samerun", { value: samerun });
})();
