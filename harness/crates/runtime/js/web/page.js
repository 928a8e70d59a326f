// A page as a game: `init` loads it, `step` sends it events, and the tick's frame follows in the event loop.
/** @type {Web["page"]} */
__samerun.web.page = (text, assets, makeScope) => {
  "use strict";

  const samerun = __samerun;
  const { web } = samerun;
  const global = /** @type {any} */ (globalThis);
  /** How long a page may take to have a state, since many make theirs only once their assets are in. */
  const MOST_FRAMES_TO_START = 600;

  web.serve(text, assets);
  const site = /** @type {PageSite} */ (web.site);
  const pulses = new Set(samerun.settings.input.filter((field) => field.pulse).map((field) => field.name));
  const restoreGlobals = samerun.keepGlobals();
  /** @type {PageScope} */
  let scope;
  /** @type {(input: Record<string, unknown>) => void} */
  let control;

  /** @type {(element: any, number: number) => void} */
  function run(element, number) {
    const outer = web.currentScript;
    web.currentScript = element;
    scope.scripts[number].call(global);
    web.currentScript = outer;
  }

  web.runScript = (element, url) => {
    const name = web.nameOf(url);
    if (name === undefined) return false;
    const number = site.added[name] ?? site.added[site.path.replace(/[^/]*$/, "") + name];
    if (number === undefined) return samerun.lacks(`way to run ${name}, which the page adds as a script; name it in a script tag or in a string of its own`);
    run(element, number);
    return true;
  };

  /** Lets the promise jobs run, and then the tasks that are due. */
  const endTask = () => samerun.later("load");

  async function load() {
    /** @type {any[]} */
    const nodes = [];
    /** @param {number} last A script's text follows it in the list. */
    function parseThrough(last) {
      while (nodes.length <= last || site.nodes[nodes.length]?.parent === last) {
        const node = site.nodes[nodes.length];
        nodes.push(web.addNode(node, nodes[node.parent] ?? global.document));
      }
    }
    for (const { node, script } of site.order.filter((tag) => !tag.isDeferred)) {
      parseThrough(node);
      run(nodes[node], Number(script));
      await endTask();
    }
    parseThrough(site.nodes.length - 1);
    web.setReadyState("interactive");
    for (const { node, script } of site.order.filter((tag) => tag.isDeferred)) {
      if (script === null) await scope.modules?.();
      else run(nodes[node], script);
      await endTask();
    }
    web.fire(global.document, "DOMContentLoaded", { bubbles: true });
    do await Promise.all([endTask(), ...web.loading]);
    while (web.loading.size > 0);
    web.setReadyState("complete");
    for (const type of ["load", "pageshow"]) web.fire(global, type);
    await endTask();
  }

  async function waitForState() {
    for (let frames = 0; ; frames++) {
      try {
        if (scope.state() === undefined) throw new Error("`state` is undefined");
        return void scope.over?.();
      } catch (error) {
        if (frames === MOST_FRAMES_TO_START) samerun.refuse(`\`state\` or \`over\` in samerun.toml still fails ${frames} frames after the page has loaded`, error);
      }
      await web.nextFrame();
      await endTask();
    }
  }

  /** @param {Record<string, unknown>} setup */
  async function init(setup) {
    if (scope) restoreGlobals();
    web.newDocument(site.isQuirky);
    web.seedRandom(setup);
    scope = makeScope();
    web.evaluate = scope.evaluate;
    await load().catch((error) => {
      if (error instanceof ReferenceError && site.offline.length > 0) samerun.refuse(`the page fails without ${site.offline.join(" and ")}`, error);
      throw error;
    });
    await scope.start?.();
    await waitForState();
    control = web.controller(site, pulses);
    return samerun.UNCOPYABLE;
  }

  return {
    init,
    step: (/** @type {unknown} */ _, /** @type {Record<string, unknown>} */ input) => control(input),
    state: () => web.plainState(scope.state()),
    over: () => web.hasLeft || !!scope.over?.(),
  };
};
