// The start of what stands in for a browser. A shell's own globals go, so that no library takes it for Node.
(() => {
  "use strict";

  const global = /** @type {any} */ (globalThis);
  const { defineProperty, getOwnPropertyDescriptors, getOwnPropertyNames } = Object;
  const isReal = "document" in global;
  const isPhotographed = isReal && global.frameElement.hasAttribute("data-photographed");
  /** The language's own, what samerun supplies, and what an engine needs for itself. */
  const KEPT =
    /^((Aggregate|Eval|Internal|Range|Reference|Suppressed|Syntax|Type|URI)?Error|(Big)?(Int|Uint|Float)\d+(Clamped)?Array|(Shared)?ArrayBuffer|(Async)?DisposableStack|(Weak)?(Map|Set)|(de|en)codeURI(Component)?|(un)?escape|parse(Int|Float)|is(Finite|NaN)|Text(En|De)coder|URL(SearchParams)?|Array|Atomics|BigInt|Boolean|DataView|Date|FinalizationRegistry|Function|Infinity|Intl|Iterator|JSON|Math|NaN|Number|Object|Promise|Proxy|Reflect|RegExp|String|Symbol|Temporal|WeakRef|WebAssembly|eval|globalThis|undefined|atob|btoa|self|structuredClone|queueMicrotask|crypto|console|navigator|performance|Deno|Bun|__samerun)$/;
  if (!isReal && !global.WorkerGlobalScope) {
    for (const name of getOwnPropertyNames(global)) if (!KEPT.test(name)) Reflect.deleteProperty(global, name);
  }
  for (const name of ["process", "Buffer", "setImmediate", "clearImmediate", "Worker", "SharedWorker"]) Reflect.deleteProperty(global, name);

  /** @type {Web["define"]} */
  function define(object, members) {
    for (const [name, descriptor] of Object.entries(getOwnPropertyDescriptors(members))) {
      defineProperty(object, name, { ...descriptor, enumerable: false });
    }
  }

  /** @type {Web["defineRead"]} */
  function defineRead(object, name, read) {
    defineProperty(object, name, {
      configurable: true,
      get: read,
      set(value) {
        defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }

  /** @type {Web["worker"]} */
  function worker(site, assets, factory) {
    __samerun.web.serve(site, assets);
    // Emscripten's glue tells a worker by these.
    global.importScripts = () => __samerun.lacks("importScripts");
    global.WorkerGlobalScope ??= function WorkerGlobalScope() {};
    if (!global.location) defineRead(global, "location", () => new URL(__samerun.web.pageUrl()));
    return factory();
  }

  __samerun.web = /** @type {Web} */ (/** @type {unknown} */ ({ libraries: {}, isReal, isPhotographed, shared: [], onDocument: [], define, defineRead, worker }));
})();
