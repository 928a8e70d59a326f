// Finds state that a comparison does not see: what an interval of play leaves behind it, and what a
// save loses. Each can be put right on request, to show that it matters.
(() => {
  "use strict";

  const samerun = __samerun;
  const { writes } = samerun;
  const MOST_UNDOS = 200000;
  const MOST_FOUND = 500;

  /** A function that puts an object's own contents back as they are now. @type {(object: any) => () => void} */
  function snapshot(object) {
    if (object instanceof Map || object instanceof Set) {
      const entries = [...object.entries()];
      return () => {
        object.clear();
        for (const [key, value] of entries) void (object instanceof Map ? object.set(key, value) : object.add(value));
      };
    }
    const [copy, { length }] = [{ ...object }, object];
    return () => {
      if (Array.isArray(object)) object.length = length;
      for (const key of Object.keys(object)) if (!(key in copy)) Reflect.deleteProperty(object, key);
      for (const key of Object.keys(copy)) Reflect.set(object, key, copy[key]);
    };
  }

  /** Records the changes that an interval makes to what is older than it, and undoes some at its end.
   * @param {NonNullable<Probes["sideEffects"]>} settings */
  function followSideEffects([interval, undo]) {
    const undone = new Set(undo);
    /** @type {Map<string, HiddenState & { object?: object }>} */
    const found = new Map();
    /** @type {{ start: number, undos: (() => void)[], seen: Map<object, Set<string | undefined>> } | null} */
    let open = null;

    /** @type {(id: string, site: number, name: string, origin: number | undefined, object?: object) => boolean} */
    function note(id, site, name, origin, object) {
      const known = found.get(id);
      if (known && writes.hook === "load") known.reloaded ??= site;
      if (!open) return false;
      if (!known && found.size < MOST_FOUND) found.set(id, { id, name, site, origin, object, stack: samerun.stack(60) });
      return undone.has(id) && open.undos.length < MOST_UNDOS;
    }

    writes.beforeAssignment = (site, text, declaration, get, set) => {
      if (!note(`${declaration} ${text}`, site, text, declaration) || !open) return;
      const old = get();
      open.undos.push(() => set(old));
    };
    writes.beforeChange = (site, text, object, { made }, key) => {
      // An object that no expression has given yet is still in its constructor.
      const isYoung = made ? open && made.serial > open.start : text.startsWith("this");
      if (isYoung || !note(`${made?.site ?? site}.${key ?? ""}`, site, text, made?.site, object) || !open) return;
      const keys = open.seen.get(object) ?? new Set();
      if (keys.has(key)) return;
      open.seen.set(object, keys.add(key));
      const old = key === undefined ? undefined : /** @type {any} */ (object)[key];
      open.undos.push(key === undefined ? snapshot(object) : () => Reflect.set(object, key, old));
    };

    const start = () => void (open = { start: writes.serial, undos: [], seen: new Map() });
    function end() {
      const undos = open?.undos ?? [];
      open = null;
      while (undos.length > 0) undos.pop()?.();
    }
    let runs = 0;
    /** What happens before and after each hook. @type {Record<string, Record<string, (() => void)[]>>} */
    const INTERVALS = {
      "earlier-run": { init: [() => (runs++ === 0 ? start() : end())] },
      detour: { save: [() => {}, start], load: [end], restore: [end] },
      "before-load": { init: [start], load: [() => (end(), start())] },
      render: { render: [start, end] },
    };
    writes.between = (hooks) => {
      for (const [name, [before, after]] of Object.entries(INTERVALS[interval])) {
        const hook = hooks[name];
        hooks[name] = hook && ((...inputs) => {
          before();
          const result = hook(...inputs);
          after?.();
          return result;
        });
      }
      return hooks;
    };
    samerun.reports.hidden = () => [...found.values()].map(({ object, ...rest }, position) => {
      const isAsked = object && undo.length === 0 && position < 20;
      return { ...rest, holder: isAsked ? writes.holderOf(writes.game, (value) => value === object)?.site : undefined };
    });
  }

  /** Compares each loaded game with the one that was saved, and repairs some of the differences.
   * @param {string[]} repair */
  function followLosses(repair) {
    const repaired = new Set(repair);
    /** @type {Map<string, HiddenState>} */
    const found = new Map();

    /** @type {(saved: unknown, loaded: unknown) => unknown} */
    function compareGames(saved, loaded) {
      /** The loaded twin of each saved object. @type {Map<unknown, unknown>} */
      const twins = new Map();
      /** Gives what is to stand in the loaded game. @type {(old: any, now: any, path: string[], id: string) => unknown} */
      function compare(old, now, path, id) {
        samerun.work += 2;
        if (Object.is(old, now) || (old ?? null) === (now ?? null) || twins.get(old) === now && twins.has(old)) return now;
        const isAlike = typeof old === "object" && typeof now === "object" && old && now && Object.getPrototypeOf(old) === Object.getPrototypeOf(now);
        const isShared = twins.has(old);
        if (isAlike && !isShared && path.length < 100 && compareParts(old, now, path, id)) return now;
        if (!found.has(id) && found.size < MOST_FOUND) {
          const [before, after] = [samerun.show(old), samerun.show(now)];
          const what = isShared ? "is shared when saved, and a copy once loaded" : before === after ? "is not what it was when saved, though it prints alike" : `is ${before} when saved, and ${after} once loaded`;
          found.set(id, { id, name: id.replace(/^\./, "") || "the game", what, site: writes.along(loaded, path, Infinity).write?.site ?? 0, stack: "" });
        }
        return repaired.has(id) ? twins.get(old) ?? old : now;
      }
      /** Says whether the two could be compared part by part. @type {(old: any, now: any, path: string[], id: string) => boolean} */
      function compareParts(old, now, path, id) {
        if (old instanceof Map || old instanceof Set) {
          const [oldKeys, keys] = [[...old.keys()], [...now.keys()]];
          const isSameKey = (/** @type {unknown} */ key, /** @type {number} */ at) => typeof key === "object" || key === keys[at];
          if (oldKeys.length !== keys.length || !oldKeys.every(isSameKey)) return false;
          twins.set(old, now);
          if (old instanceof Map) oldKeys.forEach((key, at) => now.set(keys[at], compare(old.get(key), now.get(keys[at]), [...path, String(key)], `${id}[*]`)));
          return true;
        }
        const isList = Array.isArray(old) || ArrayBuffer.isView(old);
        if (isList && /** @type {any} */ (old).length !== now.length) return false;
        twins.set(old, now);
        for (const key of new Set([...Object.keys(old), ...Object.keys(now)])) {
          const part = compare(old[key], now[key], [...path, key], isList ? `${id}[*]` : `${id}.${key}`);
          if (!Object.is(part, now[key])) Reflect.set(now, key, part);
        }
        return true;
      }
      return compare(saved, loaded, [], "");
    }

    writes.between = ({ load, ...hooks }) => ({ ...hooks, load: load && (async (saved) => compareGames(writes.game, await load(saved))) });
    samerun.reports.hidden = () => [...found.values()];
  }

  samerun.onOpen.push(({ world }) => {
    if (world.probes?.sideEffects) followSideEffects(world.probes.sideEffects);
    if (world.probes?.saveLosses) followLosses(world.probes.saveLosses);
  });
})();
