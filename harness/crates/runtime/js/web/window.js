// The rest of `window`: dialogs, messages, observers and the address.
(() => {
  "use strict";

  const samerun = __samerun;
  const { web } = samerun;
  const global = /** @type {any} */ (globalThis);
  const ignore = () => {};

  web.onDocument.push(() => {
    [web.hasLeft, global.name, global.status] = [false, "", ""];
    web.define(global.document, {
      hidden: false, visibilityState: "visible", hasFocus: () => true, fullscreenElement: null, pointerLockElement: null, exitFullscreen: async () => {}, exitPointerLock: ignore,
    });
  });

  /** It reports each element once, since nothing moves or changes size during a run. */
  class Observer {
    /** @param {Function} callback */
    constructor(callback) {
      this.callback = callback;
    }

    /** @param {any} target */
    observe(target) {
      const entry = { target, isIntersecting: true, intersectionRatio: 1 };
      web.defineRead(entry, "contentRect", () => target.getBoundingClientRect());
      samerun.soon(() => this.callback([entry], this));
    }

    unobserve() {}

    disconnect() {}
  }

  web.define(global, {
    ResizeObserver: Observer, IntersectionObserver: Observer, parent: global, frameElement: null, isSecureContext: true,
    alert: ignore, confirm: () => true, prompt: (/** @type {unknown} */ _, answer = "") => answer, open: () => null,
    focus: ignore, blur: ignore, close: ignore, scroll: ignore, scrollTo: ignore, scrollBy: ignore, scrollX: 0, scrollY: 0, pageXOffset: 0, pageYOffset: 0,
    history: { length: 1, state: null, pushState: ignore, replaceState: ignore, back: ignore, forward: ignore, go: ignore },
    postMessage: (/** @type {unknown} */ data) => void global.setTimeout(() => web.fire(global, "message", { data, source: global })),
    requestIdleCallback: (/** @type {Function} */ callback) => global.setTimeout(() => callback({ didTimeout: false, timeRemaining: () => 0 })),
    cancelIdleCallback: (/** @type {number} */ id) => global.clearTimeout(id),
  });
  web.define(global.Element.prototype, {
    requestFullscreen: async () => {}, requestPointerLock: ignore, setPointerCapture: ignore, releasePointerCapture: ignore, scrollIntoView: ignore, scrollTo: ignore,
    animate: () => Object.assign(new global.EventTarget(), { finished: Promise.resolve(), play: ignore, pause: ignore, cancel: ignore, finish: ignore }),
  });

  if (web.isReal) return;
  let hash = "";
  /** @param {unknown} url */
  function go(url) {
    if (`${url}`.startsWith("#")) hash = `${url}`;
    else web.hasLeft = true;
  }
  const location = {
    protocol: "http:", host: "localhost", hostname: "localhost", port: "", origin: "http://localhost", search: "", assign: go, replace: go,
    reload: () => go(""),
    toString: () => location.href,
    get href() { return web.pageUrl() + hash; },
    set href(url) { go(url); },
    get pathname() { return web.pageUrl().slice(location.origin.length); },
    get hash() { return hash; },
    set hash(text) { go(`#${`${text}`.replace(/^#/, "")}`); },
  };
  Object.defineProperty(global, "location", { configurable: true, get: () => location, set: go });
  web.onDocument.push(() => void (hash = ""));
})();
