// Remembers which line wrote each field. `instrument/writes.rs` adds the calls.
(() => {
  "use strict";

  const samerun = __samerun;
  const MOST_RECENT = 50000;
  const MOST_SEARCHED = 200000;

  /** @type {WeakMap<object, WriteLog>} */
  let logs;
  /** The write that each site has begun. @type {Map<number, Write>} */
  let begun;
  /** The last write to each name. @type {Map<string, Write>} */
  let byName;
  /** The writes of the last tick. @type {Write[]} */
  let recent;
  /** For each name, how often it was written, and at which of those times it took each sought value.
   * @type {Map<string, { count: number, found: number[] }>} */
  let sequences;
  /** @type {WriteQuery} */
  let settings;
  let stack = "";
  /** The objects whose computed keys are being evaluated. @type {unknown[]} */
  let held;

  /** @param {unknown} value @returns {value is object} */
  const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";

  /** @type {(site: number, name: string, last?: Write) => Write} */
  function begin(site, name, last) {
    samerun.work += 4;
    const { tick } = samerun;
    const previous = last?.tick === tick && last.hook === writes.hook ? last : undefined;
    const write = { site, name, serial: ++writes.serial, tick, hook: writes.hook, value: undefined, previous };
    if (write.serial === settings.stackAt) stack = samerun.stack(60);
    return write;
  }

  /** @type {(object: object) => WriteLog} */
  function logOf(object) {
    let log = logs.get(object);
    if (!log) logs.set(object, (log = {}));
    return log;
  }

  /** @type {(site: number, text: string, object: any, key: string, isNamed: boolean) => void} */
  function beginMember(site, text, object, key, isNamed) {
    if (!isObject(object)) return;
    const log = logOf(object);
    const write = begin(site, key, log.keys?.get(key));
    (log.keys ??= new Map()).set(key, write);
    begun.set(site, write);
    writes.beforeChange?.(site, text, object, log, isNamed ? key : undefined);
  }

  /** @type {(object: any) => [key: string, value: unknown][]} */
  function entriesOf(object) {
    if (object instanceof Map) return [...object].map(([key, value]) => [String(key), value]);
    if (object instanceof Set) return [...object].map((value, index) => [String(index), value]);
    return Object.entries(object);
  }

  /** @type {(holder: object, key: string) => Write | undefined} */
  function lastWrite(holder, key) {
    const { made, lines, whole, keys } = logs.get(holder) ?? {};
    return latest([whole, keys?.get(key)]) ?? (made && { ...made, site: lines && Object.hasOwn(lines, key) ? lines[key] : made.site });
  }

  /** @type {(list: (Write | undefined)[]) => Write | undefined} */
  const latest = (list) => list.reduce((best, write) => (write && (!best || write.serial > best.serial) ? write : best), undefined);

  /** @type {Writes["holderOf"]} */
  function holderOf(root, isSought) {
    const queue = new Set([root]);
    for (const holder of queue) {
      if (queue.size > MOST_SEARCHED || !isObject(holder)) break;
      for (const [key, value] of entriesOf(holder)) {
        if (isSought(value, key)) return lastWrite(holder, key);
        if (typeof value === "object" && value !== null) queue.add(value);
      }
    }
  }

  /** A field that was written in an earlier tick can only have changed place since.
   * @type {Writes["along"]} */
  function along(root, path, since) {
    const found = [];
    let value = root;
    for (const key of path) {
      if (!isObject(value)) break;
      found.push(lastWrite(value, key));
      value = entriesOf(value).find(([own]) => own === key)?.[1];
    }
    const own = found.filter((write) => write && write.hook !== "state");
    const deepest = found.at(-1);
    return { value, deepest, write: own.includes(deepest) && deepest && deepest.tick >= since ? deepest : latest(own) };
  }

  /** What `state` copied or worked out is traced by its value and name.
   * @param {NonNullable<WriteQuery["field"]>} field */
  function writerOf({ path, since, value: expected }) {
    const { value, deepest, write } = along(writes.state, path, since);
    const name = path.at(-1);
    // An `unordered` list has been sorted, so its indices may not be the game's.
    const isElsewhere = expected !== null && typeof value === typeof expected && value !== expected;
    const sought = isElsewhere ? expected : value;
    if (write && deepest?.hook !== "state" && !isElsewhere) return write;
    if (sought === undefined) return write ?? deepest;
    const isTelling = typeof sought === "number" ? !Number.isInteger(sought) || Math.abs(sought) > 1 : typeof sought !== "boolean";
    const candidates = [...byName.values(), ...recent].filter((write) => write.value === sought && write.hook !== "state");
    const named = latest(candidates.filter((write) => write.name === name || write.name === `#${name}`));
    const stored = holderOf(writes.game, (own, key) => own === sought && key === name);
    return latest([named, stored]) ?? (isTelling ? latest(candidates) : undefined) ?? write ?? deepest;
  }

  /** @type {(write: Write, seek: number[]) => void} */
  function follow({ name, value }, seek) {
    if (typeof value !== "number" && typeof value !== "bigint") return;
    let sequence = sequences.get(name);
    if (!sequence) sequences.set(name, (sequence = { count: 0, found: [] }));
    sequence.count++;
    const which = seek.indexOf(Number(value));
    if (which >= 0) sequence.found[which] ??= sequence.count;
  }

  /** @type {Writes} */
  const writes = {
    serial: 0,
    hook: "modules",
    game: undefined,
    state: undefined,
    along,
    holderOf,
    member(site, text, key, object) {
      beginMember(site, text, object, key, true);
      return object;
    },
    hold: (object) => (held.push(object), object),
    key(site, text, key) {
      beginMember(site, text, held.pop(), typeof key === "object" ? "" : String(key), false);
      return key;
    },
    entry(site, text, key) {
      const object = held.pop();
      if (object instanceof Map && typeof key !== "object") beginMember(site, text, object, String(key), false);
      else writes.changes(site, text, object);
      return key;
    },
    grows(site, text, list) {
      if (!Array.isArray(list)) return writes.changes(site, text, list);
      beginMember(site, text, list, String(list.length), false);
      return list;
    },
    assigner: (site, text) => (target, ...sources) => {
      for (const key of sources.flatMap((source) => Object.keys(source ?? {}))) beginMember(site, `${text}.${key}`, target, key, true);
      return Object.assign(target, ...sources);
    },
    variable(site, text, name, declaration, get, set) {
      begun.set(site, begin(site, name, byName.get(name)));
      if (get && set) writes.beforeAssignment?.(site, text, declaration, get, set);
    },
    wrote(site, value, step = 0) {
      const write = begun.get(site);
      if (!write) return value;
      const { serial } = begin(site, write.name);
      Object.assign(write, { serial, value: step && typeof value === "number" ? value + step : value });
      if (write.hook !== "state") byName.set(write.name, write);
      if (settings.field && write.tick >= settings.field.since && recent.push(write) > 2 * MOST_RECENT) recent.splice(0, MOST_RECENT);
      if (settings.seek) follow(write, settings.seek);
      return value;
    },
    changes(site, text, object) {
      if (!isObject(object)) return object;
      const log = logOf(object);
      log.whole = begin(site, "", log.whole);
      writes.beforeChange?.(site, text, object, log);
      return object;
    },
    made(site, lines, value) {
      samerun.work++;
      if (!isObject(value)) return value;
      const log = logOf(value);
      if (!log.made) Object.assign(log, { made: begin(site, ""), lines });
      return value;
    },
  };
  samerun.writes = writes;

  /** Notes which hook is running, and what the game and its state are. @param {Hooks} hooks */
  function watched(hooks) {
    /** @type {Hooks} */
    const wrapped = {};
    for (const name of ["init", "step", "state", "over", "save", "load", "restore", "render", "invariant", "draw"]) {
      const hook = hooks[name];
      if (typeof hook !== "function") continue;
      wrapped[name] = (...inputs) => {
        writes.hook = name;
        const result = hook(...inputs);
        if (name === "state") writes.state = result;
        return result;
      };
    }
    return wrapped;
  }

  /** @param {Hooks} hooks */
  function keepingGame(hooks) {
    /** @type {(make: Function) => (input: unknown) => Promise<unknown>} */
    const keep = (make) => async (input) => (writes.game = writes.state = await make(input));
    return { ...hooks, init: keep(/** @type {Function} */ (hooks.init)), load: hooks.load && keep(hooks.load) };
  }

  samerun.onOpen.push(({ world }) => {
    samerun.intercept = undefined;
    if (world.flavour !== "writes") return;
    [logs, begun, byName, recent, sequences, stack, held] = [new WeakMap(), new Map(), new Map(), [], new Map(), "", []];
    Object.assign(writes, { serial: 0, hook: "modules", beforeChange: undefined, beforeAssignment: undefined, between: undefined });
    settings = world.probes?.writes ?? {};
    samerun.intercept = (hooks) => keepingGame(writes.between?.(watched(hooks)) ?? watched(hooks));
    samerun.reports.writes = () => {
      /** The last write at each site, the latest first. */
      const bySite = new Map();
      for (let write = settings.field && writerOf(settings.field); write; write = write.previous) {
        const { site, serial, tick, hook } = write;
        if (!bySite.has(site)) bySite.set(site, { site, serial, tick, hook });
      }
      const pair = [...sequences.values()].find(({ found }) => found[0] && found[1])?.found;
      return { last: [...bySite.values()], stack, lead: pair && pair[0] - pair[1] };
    };
  });
})();
