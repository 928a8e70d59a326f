// Runs a bundle's modules in the language's order where top-level `await` or `import()` has a say in it.
// The steps are those of "Cyclic Module Records" in ECMA-262.
__samerun.modules = async (bodies) => {
  "use strict";

  /**
   * @typedef {object} Module
   * @property {any} body The linker's generator, which has run up to its `yield`.
   * @property {boolean} awaits
   * @property {number[]} requests
   * @property {"new" | "open" | "waiting" | "done"} status
   * @property {number} lowest The earliest of the open modules that it leads back to.
   * @property {Module} [root] The first module of its cycle.
   * @property {{ thrown: unknown }} [failure]
   * @property {number} ticket Its place among the modules that wait, or 0 while it does not.
   * @property {number} pending How many modules it waits for.
   * @property {Module[]} dependents
   * @property {Promise<void>} [ended]
   * @property {() => void} [end]
   */
  /** @type {Module[]} */
  const modules = bodies.map(([body, awaits, requests]) => ({ body, awaits, requests, status: "new", lowest: 0, ticket: 0, pending: 0, dependents: [] }));
  let tickets = 0;

  /** @type {(module: Module, open: Module[]) => void} */
  function visit(module, open) {
    if (module.failure) throw module.failure.thrown;
    if (module.status !== "new") return;
    const depth = open.push(module) - 1;
    Object.assign(module, { status: "open", lowest: depth });
    for (const request of module.requests) {
      let needed = modules[request];
      visit(needed, open);
      if (needed.status === "open") module.lowest = Math.min(module.lowest, needed.lowest);
      else needed = needed.root ?? needed;
      if (needed.failure) throw needed.failure.thrown;
      if (needed.ticket === 0) continue;
      module.pending++;
      needed.dependents.push(module);
    }
    if (module.pending > 0 || module.awaits) module.ticket = ++tickets;
    if (module.pending === 0) run(module);
    if (module.lowest < depth) return;
    for (const member of open.splice(depth)) Object.assign(member, { status: member.ticket ? "waiting" : "done", root: module });
  }

  /** @param {Module} module */
  function run(module) {
    const result = module.body.next();
    if (module.awaits) result.then(() => resumeAfter(module), (/** @type {unknown} */ thrown) => fail(module, thrown));
  }

  /** @param {Module} module */
  function finish(module) {
    Object.assign(module, { status: "done", ticket: 0 });
    module.end?.();
  }

  /** @type {(module: Module, thrown: unknown) => void} */
  function fail(module, thrown) {
    if (module.status === "done") return;
    module.failure = { thrown };
    finish(module);
    for (const dependent of module.dependents) fail(dependent, thrown);
  }

  /** @type {(module: Module, ready: Module[]) => Module[]} */
  function gatherReady(module, ready) {
    for (const dependent of module.dependents) {
      if ((dependent.root ?? dependent).failure || --dependent.pending > 0) continue;
      ready.push(dependent);
      if (!dependent.awaits) gatherReady(dependent, ready);
    }
    return ready;
  }

  /** @param {Module} module */
  function resumeAfter(module) {
    if (module.status === "done") return;
    finish(module);
    for (const ready of gatherReady(module, []).sort((a, b) => a.ticket - b.ticket)) {
      if (ready.status === "done") continue;
      try {
        run(ready);
        if (!ready.awaits) finish(ready);
      } catch (thrown) {
        fail(ready, thrown);
      }
    }
  }

  /** @param {number} number */
  async function evaluate(number) {
    /** @type {Module[]} */
    const open = [];
    try {
      visit(modules[number], open);
    } catch (thrown) {
      for (const module of open) Object.assign(module, { status: "done", failure: { thrown } });
      throw thrown;
    }
    const root = modules[number].root ?? modules[number];
    if (root.status === "waiting") await (root.ended ??= new Promise((end) => void (root.end = end)));
    if (root.failure) throw root.failure.thrown;
  }

  // An async generator takes a few jobs to come to rest at its `yield`.
  for (let job = 0; job < 4; job++) await undefined;
  return {
    evaluate,
    load: (number, namespace) => __samerun.later("import()").then(() => evaluate(number)).then(() => namespace),
  };
};
