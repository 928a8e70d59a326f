// Records the forks of a run, and takes only those asked for. A fork is a call whose result would
// differ if it were carried out another way: with another clock, say, or another rounding.
(() => {
  "use strict";

  const samerun = __samerun;
  const NativeError = /** @type {any} */ (Error);
  const { is } = Object;
  const GAME_FRAME = /samerun-game\.js:(\d+)(?::(\d+))?/;
  const SITES_PER_LINE = 1000;
  const MOST_SITES = 4000;
  /** What a stack trace costs, where a rewritten operator costs 1. */
  const STACK_WORK = 30;

  samerun.probed = () => ({
    work: samerun.work,
    ...Object.fromEntries(Object.entries(samerun.reports).map(([key, report]) => [key, report()])),
  });

  samerun.stack = (depth) => {
    samerun.work += STACK_WORK;
    const limit = NativeError.stackTraceLimit;
    NativeError.stackTraceLimit = depth;
    const { stack } = new NativeError();
    NativeError.stackTraceLimit = limit;
    return String(stack);
  };

  samerun.here = () => {
    const [, line = 0, column = 0] = GAME_FRAME.exec(samerun.stack(8)) ?? [];
    return Number(line) * SITES_PER_LINE + (Number(column) % SITES_PER_LINE);
  };

  samerun.show = (value) => {
    let text = "an object";
    try {
      const contents = value instanceof Map || value instanceof Set ? [...value] : value;
      if (typeof value === "string" || typeof value === "object") text = samerun.stringify(contents);
      else if (typeof value === "function") text = "a function";
      else if (is(value, -0)) text = "-0";
      // Every digit, since the last are the ones that get lost.
      else text = String(typeof value === "number" && Number.isInteger(value) && Math.abs(value) < 1e21 ? BigInt(value) : value);
    } catch {
      // A cycle or a BigInt inside it: the words above stand.
    }
    return (text.length > 80 ? `${text.slice(0, 80)}…` : text).replace(/\p{Surrogate}/gu, "\ufffd");
  };

  /** @param {Taking} taking */
  function record({ only, from, focus, skip, limit }) {
    const isSurvey = only === null || only.length === 0;
    const chosen = new Set(only?.map(([way, site]) => `${way} ${site}`));
    const ways = new Set(only?.map(([way]) => way));
    const sites = new Set(only?.map(([, site]) => site));
    samerun.offersWay = (way) => isSurvey || ways.has(way);
    samerun.offersSite = (site) => isSurvey || sites.has(site);

    /** The first fork of each way at each site. @type {Map<string, Fork>} */
    const firsts = new Map();
    /** @type {Fork | null} */
    let last = null;
    let [met, matched, taken] = [0, 0, 0];

    samerun.fork = (way, name, inputs, usual, other, site) => {
      samerun.recorded = null;
      const { tick, show } = samerun;
      if (is(usual, other) || taken === limit || tick < from || !samerun.offersWay(way)) return usual;
      site ??= samerun.here();
      // With no frame of the game's, the caller is the engine's own host.
      if (site === 0) return usual;
      samerun.work += 3;
      const key = `${way} ${site}`;
      const takes = (only === null || chosen.has(key)) && ++matched > skip;
      const describe = () => ({ way, site, name, inputs: Array.from(inputs, (input) => show(input)), usual: show(usual), other: show(other) });
      if (takes && ++taken === limit) last = samerun.recorded = { ...describe(), count: 0, order: 0, stack: samerun.stack(60) };
      if (isSurvey) {
        let first = firsts.get(key);
        if (!first && firsts.size < MOST_SITES) firsts.set(key, (first = { ...describe(), count: 0, order: 0 }));
        if (first) first.order = ++met;
        if (first && tick >= focus) first.count++;
      }
      return takes ? other : usual;
    };
    samerun.reports.forks = () => ({ firsts: [...firsts.values()], last, taken });
  }

  samerun.onOpen.push(({ world }) => {
    samerun.reports = {};
    samerun.recorded = null;
    samerun.work = 0;
    samerun.offersWay = samerun.offersSite = () => false;
    const taking = /** @type {Probes | null} */ (world.probes)?.forks;
    if (taking) record(taking);
  });
})();
