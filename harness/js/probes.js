// Records the forks of a run, and takes only those asked for. A fork is a call whose result would
// differ if it were carried out another way: with another clock, say, or another rounding.
(() => {
  "use strict";

  const samerun = __samerun;
  const NativeError = /** @type {any} */ (Error);
  const { is } = Object;
  const GAME_FRAME = /samerun-game\.js:(\d+)/;
  const SITES_PER_LINE = 1000;
  const MOST_SITES = 2000;

  samerun.reports = {};
  samerun.probed = () => Object.fromEntries(Object.entries(samerun.reports).map(([key, report]) => [key, report()]));

  samerun.stack = (depth) => {
    const limit = NativeError.stackTraceLimit;
    NativeError.stackTraceLimit = depth;
    const { stack } = new NativeError();
    NativeError.stackTraceLimit = limit;
    return String(stack);
  };

  samerun.show = (value) => {
    let text = "an object";
    try {
      if (typeof value === "string" || typeof value === "object") text = samerun.stringify(value);
      else text = is(value, -0) ? "-0" : typeof value === "function" ? "a function" : String(value);
    } catch {
      // A cycle or a BigInt inside it: the words above stand.
    }
    return (text.length > 80 ? `${text.slice(0, 80)}…` : text).replace(/\p{Surrogate}/gu, "\ufffd");
  };

  samerun.onOpen.push(({ world }) => {
    samerun.reports = {};
    samerun.recorded = null;
    const settings = /** @type {Probes | null} */ (world.probes)?.forks;
    if (!settings) return;
    const { only, limit, from } = settings;
    const chosen = only && new Set(only.map(([way, site]) => `${way} ${site}`));
    /** The first fork at each site. @type {Map<string, Record<string, unknown>>} */
    const firsts = new Map();
    /** @type {Record<string, unknown> | null} */
    let last = null;
    let taken = 0;

    samerun.fork = (way, name, inputs, usual, other, site) => {
      samerun.recorded = null;
      if (is(usual, other) || taken === limit || samerun.tick < from) return usual;
      site ??= Number(GAME_FRAME.exec(samerun.stack(8))?.[1] ?? 0) * SITES_PER_LINE;
      // With no frame of the game's, the caller is the engine's own host.
      if (site === 0) return usual;
      const key = `${way} ${site}`;
      const takes = chosen === null || chosen.has(key);
      if (takes) taken++;
      const isLast = takes && taken === limit;
      const isFirst = !firsts.has(key) && firsts.size < MOST_SITES && (takes || chosen?.size === 0);
      if (isFirst || isLast) {
        const { show, tick } = samerun;
        const shown = { inputs: Array.from(inputs, (input) => show(input)), usual: show(usual), other: show(other) };
        samerun.recorded = { way, site, name, tick, ...shown, stack: samerun.stack(60) };
        if (isFirst) firsts.set(key, samerun.recorded);
        if (isLast) last = samerun.recorded;
      }
      return takes ? other : usual;
    };
    samerun.reports.forks = () => ({ firsts: [...firsts.values()], last, taken });
  });
})();
