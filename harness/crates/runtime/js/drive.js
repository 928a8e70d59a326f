// Carries out whole requests inside an engine, as `runtime/drive.rs` does inside samerun.
// `runtime/engines/transcript.rs` lists the lines that it says.
__samerun.driver = (host, say, now) => {
  "use strict";

  const samerun = __samerun;
  const { DOUBT, Stop, absorbState, digestEncoded, encode, finish, stringify } = samerun;
  const { parse } = JSON;
  samerun.idle = host.idle;
  const toBase64 = host.base64 ?? samerun.bytes.toBase64;
  /** Well within the shortest silence that samerun takes for a hang. */
  const BEAT_MS = 25;
  const MOST_TICKS_A_LOOK_AT_THE_CLOCK = 16;
  const BATCH_CHARACTERS = 1 << 15;
  const SETTLING_TURNS = 8;
  const END_OF_ROAM = 0xffffffff;
  const MAX_STATE_BYTES = 64 << 20;

  /** @type {Map<string, any>} Each bundle's factory, or the compiled module. */
  const loaded = new Map();
  const digests = new Int32Array(8192);
  let digestWords = 0;
  let sights = "";
  let spokeAt = 0;

  /** @type {Order} */
  let order;
  /** @type {Guest<any>} */
  let guest;
  /** @type {Chooser} */
  let chooser;
  /** @type {Rules} */
  let rules;
  /** @type {Saved | null} */
  let kept = null;
  /** @type {string | null} The call in flight, with `hookTick`. */
  let hook = null;
  let hookTick = 0;
  /** @type {number | null} When the game made its snapshot, if it has one. */
  let snapshotTick = null;
  let tick = 0;
  let hasNan = false;
  let checksInvariant = false;
  let restoreGlobals = () => true;
  /** Whether `guest` is left from the last order, for the next to go on with. */
  let isWarm = false;
  /** The coverage counters that were zero at the last look. @type {number[]} */
  let unreached = [];
  let lookedAt = 0;
  let ticksToLook = 1;

  /** @param {unknown} value */
  const asciiJson = (value) => stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  /** @type {(_key: string, value: unknown) => unknown} */
  const wellFormed = (_key, value) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value);

  /**
   * Says all that is waiting, and then a last line.
   * @param {string} last
   */
  function flush(last) {
    const batch = digestWords === 0 ? "" : `digests ${toBase64(new Uint8Array(digests.buffer, 0, 4 * digestWords))}\n@samerun `;
    say(sights + batch + last);
    [sights, digestWords, spokeAt] = ["", 0, now()];
  }

  /** Gives a sign of life if one is due. The clock is read less often where ticks are quick. */
  function beat() {
    const time = now();
    ticksToLook = time - lookedAt > 1 || tick < MOST_TICKS_A_LOOK_AT_THE_CLOCK ? 1 : MOST_TICKS_A_LOOK_AT_THE_CLOCK;
    lookedAt = time;
    if (time - spokeAt > BEAT_MS) flush("digests");
  }

  /** @param {string} name */
  function enter(name) {
    hook = name;
    hookTick = name === "step" ? tick + 1 : tick;
    if (order.careful) flush(`call ${hook} ${hookTick}`);
    return hookTick;
  }

  /**
   * @template T
   * @param {T | null | undefined} thing
   */
  function required(thing) {
    if (thing === null || thing === undefined) throw new Stop("absent");
    return thing;
  }

  const isAbsence = (/** @type {unknown} */ error) => error instanceof Stop && error.problem === "absent";

  /** A module's values are encoded already. @type {(value: unknown, mask?: Mask) => string} */
  const encoded = (value, mask) => toBase64(order.module ? /** @type {Uint8Array} */ (value) : encode(value, mask));

  /** @type {(over: boolean, base64: string) => void} */
  function addSight(over, base64) {
    // A line of digests follows the sights of its batch, so none may be waiting.
    if (digestWords > 0) flush("digests");
    sights += `sight ${tick} ${over ? 1 : 0} ${base64}\n@samerun `;
    if (sights.length > BATCH_CHARACTERS) flush("digests");
  }

  /**
   * Sets the input of one step, unless the game is over, and says whether it did.
   * @type {(planned: (Carried | Open)[], watched: boolean) => boolean}
   */
  function holdChosen(planned, watched) {
    const choice = chooser.choose(tick, planned, !watched);
    if (choice === null) return false;
    if (order.watch.report === "choices" && choice.chosen.length > 0) addSight(false, toBase64(encode(choice.chosen, undefined)));
    chooser.forget();
    guest.hold(choice.input);
    return true;
  }

  function checkInvariant() {
    if (!checksInvariant) return;
    try {
      guest.invariant?.(enter("invariant"));
    } catch (error) {
      if (!isAbsence(error)) throw error;
      checksInvariant = false;
    }
  }

  /** @type {Samerun["digestEncoded"]} */
  function digest(state, over, own, out, at) {
    try {
      absorbState(state, over, own, MAX_STATE_BYTES);
    } catch (error) {
      if (error !== DOUBT) throw error;
      // The encoder can tell what is wrong and where, if anything is.
      encode(state, own.mask);
      absorbState(state, over, own, Infinity);
    }
    return finish(out, at);
  }

  function report() {
    // The browser takes it once the order is done.
    if (order.watch.report === "screenshot") return;
    if (order.watch.report === "picture" || order.watch.report === "checksum") {
      const name = order.watch.report === "picture" ? "draw" : "checksum";
      enter(name);
      return addSight(false, encoded(required(guest[name])(tick)));
    }
    // samerun adds the moves to the state, so it makes the digest too.
    const moves = chooser.hasMoves && order.watch.lists_moves ? ` ${toBase64(encode(chooser.list(tick), undefined))}` : "";
    enter("state");
    const over = guest.over(tick);
    const value = guest.state(tick);
    const digestOf = order.module ? digestEncoded : digest;
    const metNan = order.watch.report === "digest" && !moves ? digestOf(/** @type {any} */ (value), over, rules, digests, digestWords) : null;
    if (metNan !== null) {
      hasNan ||= metNan;
      digestWords += 2;
    } else {
      addSight(over, encoded(value, rules.mask) + moves);
    }
    if (digestWords === digests.length) flush("digests");
  }

  /**
   * It yields wherever the game's promise jobs and timers get their turn, and for a game with none, never.
   * @param {Play} play
   */
  function* play({ case: position, until, watched, renders }) {
    const { settle } = guest;
    const { ends, inputs, consults } = order.cases[position];
    const reports = watched && order.watch.every_tick;
    for (let stretch = 0; tick < until; stretch++) {
      if (ends[stretch] <= tick) continue;
      if (!consults) guest.hold(inputs[stretch]);
      while (tick < ends[stretch] && tick < until) {
        if (consults && !holdChosen(inputs[stretch], watched)) return;
        if (!guest.step(enter("step"))) return;
        if (settle) yield settle(tick + 1);
        tick++;
        for (let done = 0; done < renders; done++) {
          enter("render");
          required(guest.render)(tick);
          if (settle) yield settle(tick);
        }
        if (watched) checkInvariant();
        if (reports && tick % order.watch.stride === 0) report();
        if (--ticksToLook === 0) beat();
      }
    }
  }

  /** @param {Roam} roam */
  function* roam({ case: position, until, stride }) {
    for (;;) {
      const next = tick + stride < until ? tick + stride : until;
      yield* play({ do: "play", case: position, until: next, watched: false, renders: 0 });
      enter("state");
      const over = guest.over(tick);
      const state = guest.state(tick);
      addSight(over, encoded(state, rules.mask));
      if (over || tick < next || next === until) break;
    }
    const counters = order.settings.world.flavour === "covered" ? samerun.counters : undefined;
    let reached = "";
    if (counters && unreached.some((at) => counters[at] > 0)) {
      reached = toBase64(new Uint8Array(Uint32Array.from(unreached.filter((at) => counters[at] > 0)).buffer));
      unreached = unreached.filter((at) => counters[at] === 0);
    }
    sights += `sight ${END_OF_ROAM} 0 ${reached}\n@samerun `;
  }

  /** @type {(name: string, copy: ((slot: number) => boolean) | undefined, slot: number) => void} */
  function useSlot(name, copy, slot) {
    enter(name);
    if (!copy?.(slot)) throw new Stop("absent");
  }

  /** A save is kept as ASCII: a string as JSON, and bytes as base64. */
  function save() {
    enter("save");
    const saved = required(guest.save)(tick);
    kept = { tick, text: typeof saved === "string" ? asciiJson(saved) : toBase64(saved) };
  }

  /** @type {(saved: Saved | null, name?: "load" | "restore") => Promise<void>} */
  function load(saved, name = "load") {
    tick = saved?.tick ?? tick;
    enter(name);
    const { text } = required(saved);
    return required(guest[name])(tick, text[0] === '"' ? parse(text) : samerun.bytes.fromBase64(text));
  }

  function checkpoint() {
    try {
      required(guest.snapshot)(enter("save"));
      snapshotTick = tick;
    } catch (error) {
      if (!isAbsence(error)) throw error;
      save();
    }
  }

  async function rollBack() {
    if (snapshotTick !== null) {
      tick = snapshotTick;
      return required(guest.restore)(enter("restore"), null);
    }
    try {
      await load(kept, "restore");
    } catch (error) {
      if (!isAbsence(error)) throw error;
      await load(kept);
    }
  }

  /** @type {(file: string, read: () => any) => any} */
  function once(file, read) {
    if (!loaded.has(file)) loaded.set(file, read());
    return loaded.get(file);
  }

  async function open() {
    const { script, module } = order;
    if (module) return samerun.openWasm(once(module, () => samerun.compileWasm(host.readBytes(module))), order);
    const factory = once(required(script), () => host.evaluate(required(script)));
    return samerun.open(() => {
      restoreGlobals = samerun.keepGlobals();
      return factory();
    }, order.settings);
  }

  async function perform() {
    if (!isWarm) guest = await open();
    if (order.recounts) unreached = [...(samerun.counters?.fill(0).keys() ?? [])];
    chooser = samerun.chooser(guest, order.settings, enter);
    flush(isWarm ? "begun" : "loaded");
    checksInvariant = order.watch.invariant && guest.invariant !== undefined;
    for (let at = 0; at < order.operations.length; at++) {
      const operation = order.operations[at];
      chooser.forget();
      if (operation.do === "init") {
        tick = 0;
        await guest.init(enter("init"), order.cases[operation.case].setup);
      } else if (operation.do === "load") await load(operation.saved ?? kept);
      else if (operation.do === "play") for (const tasks of play(operation)) await tasks;
      else if (operation.do === "roam") for (const tasks of roam(operation)) await tasks;
      else if (operation.do === "save") save();
      else if (operation.do === "keep") useSlot("save", guest.keep, operation.slot);
      else if (operation.do === "return") {
        tick = operation.tick;
        useSlot("load", guest.returnTo, operation.slot);
      } else if (operation.do === "checkpoint") checkpoint();
      else if (operation.do === "rollback") await rollBack();
      else if (operation.do === "record") {
        enter("record");
        addSight(false, toBase64(required(guest.record)(tick)));
      } else if (operation.do === "import") {
        enter("import");
        addSight(false, encoded(required(guest.import)(samerun.bytes.fromBase64(operation.raw))));
      } else {
        checkInvariant();
        report();
      }
      if (at === 0 && !isWarm) flush("begun");
      beat();
    }
  }

  return async (next) => {
    order = next;
    [kept, snapshotTick, hook, tick, hasNan, spokeAt] = [null, null, null, 0, false, now()];
    if (order.reopens && isWarm) restoreGlobals();
    isWarm &&= !order.reopens;
    if (!isWarm) restoreGlobals = () => true;
    rules = { mask: samerun.readMask(order.rules.mask), signedZero: order.rules.signed_zero };
    /** @type {Problem | null} */
    let problem = null;
    try {
      await perform();
    } catch (error) {
      problem = error instanceof Stop ? error.problem : { thrown: samerun.describe(error) };
    }
    const probed = order.reportsProbes ? stringify(samerun.probed?.()) : undefined;
    // What the game has queued must not run during the next request.
    for (let turn = 0; turn < SETTLING_TURNS; turn++) await undefined;
    const isFull = typeof problem === "object" && problem !== null && "thrown" in problem && problem.thrown.how === "memory";
    // A failure may have left the game's modules in any state. A missing hook has not.
    isWarm = order.warm && (problem === null || problem === "absent");
    const isClean = isWarm || (restoreGlobals() && !isFull);
    if (order.counts && samerun.counters) {
      sights += `counters ${toBase64(samerun.counters)}\n@samerun `;
      samerun.counters.fill(0);
    }
    const saved = /** @type {Saved | null} */ (kept);
    if (saved) sights += `saved ${saved.tick} ${saved.text}\n@samerun `;
    const ending = stringify({ isClean, tick, hasNan, call: hook && [hook, hookTick], problem, probed: parse(probed ?? "null") });
    flush(`end ${asciiJson(parse(ending, wellFormed))}`);
  };
};
