// Records the interventions of a run, and applies only those asked for. An intervention is a
// substitution that would change the result at a site: another clock, say, or another rounding.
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

  /** @param {Filter} filter */
  function record({ only, from, focus, skip, limit }) {
    const isSurvey = only === null || only.length === 0;
    const chosen = new Set(only?.map(([substitution, site]) => `${substitution} ${site}`));
    const substitutions = new Set(only?.map(([substitution]) => substitution));
    const sites = new Set(only?.map(([, site]) => site));
    samerun.offersSubstitution = (substitution) => isSurvey || substitutions.has(substitution);
    samerun.offersSite = (site) => isSurvey || sites.has(site);

    /** The first intervention of each substitution at each site. @type {Map<string, Intervention>} */
    const firsts = new Map();
    /** @type {Intervention | null} */
    let last = null;
    let [met, matched, applied] = [0, 0, 0];

    samerun.substitute = (substitution, name, inputs, usual, other, site) => {
      samerun.recorded = null;
      const { tick, show } = samerun;
      if (is(usual, other) || applied === limit || tick < from || !samerun.offersSubstitution(substitution)) return usual;
      site ??= samerun.here();
      // With no frame of the game's, the caller is the engine's own host.
      if (site === 0) return usual;
      samerun.work += 3;
      const key = `${substitution} ${site}`;
      const applies = (only === null || chosen.has(key)) && ++matched > skip;
      const describe = () => ({ substitution, site, name, inputs: Array.from(inputs, (input) => show(input)), usual: show(usual), other: show(other) });
      if (applies && ++applied === limit) last = samerun.recorded = { ...describe(), count: 0, order: 0, stack: samerun.stack(60) };
      if (isSurvey) {
        let first = firsts.get(key);
        if (!first && firsts.size < MOST_SITES) firsts.set(key, (first = { ...describe(), count: 0, order: 0 }));
        if (first) first.order = ++met;
        if (first && tick >= focus) first.count++;
      }
      return applies ? other : usual;
    };
    samerun.reports.interventions = () => ({ firsts: [...firsts.values()], last, applied });
  }

  samerun.onOpen.push(({ world }) => {
    samerun.reports = {};
    samerun.recorded = null;
    samerun.work = 0;
    samerun.offersSubstitution = samerun.offersSite = () => false;
    if (world.probes?.filter) record(world.probes.filter);
  });
})();
